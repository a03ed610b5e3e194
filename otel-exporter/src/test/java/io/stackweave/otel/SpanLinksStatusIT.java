package io.stackweave.otel;

import static org.assertj.core.api.Assertions.assertThat;

import io.opentelemetry.context.Context;
import io.opentelemetry.context.ContextStorage;
import io.opentelemetry.context.ContextStorageProvider;
import io.stackweave.testing.Jdk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** OpenTelemetry takes wrappers once in a JVM's life, so each case has a JVM of its own. */
class SpanLinksStatusIT {
  private static final String CLASS_PATH = System.getProperty("java.class.path");

  @Test
  void onInTimeAndLeavesRoomForTheApplicationsOwnWrapper() {
    assertThat(run(CLASS_PATH, "install", "install", "wrap", "use", "install"))
        .containsExactly("wrapped", "on");
  }

  @Test
  void offWhenTooLate() {
    assertThat(run(CLASS_PATH, "use", "install").get(0))
        .startsWith("off: the application used")
        .contains("start of main");
  }

  @Test
  void offWithoutTheApi() {
    assertThat(run(ClassPaths.withoutOpenTelemetry(), "install").get(0))
        .startsWith("off: the OpenTelemetry API is not");
  }

  @Test
  void offByItsSetting() {
    assertThat(
            Jdk.JDK17
                .main(List.of(), Steps.class, "install")
                .env("STACKWEAVE_SPAN_LINKS", " Off")
                .run())
        .isEqualTo("off: span-links is false\n");
  }

  @Test
  void offWhereContextsNeedNotFollowThreads(@TempDir Path directory) throws IOException {
    Path services = Files.createDirectories(directory.resolve("META-INF/services"));
    Files.writeString(
        services.resolve(ContextStorageProvider.class.getName()), "an.EventLoopStorage");

    assertThat(run(CLASS_PATH + ":" + directory, "install").get(0))
        .startsWith("off: a ContextStorageProvider");
  }

  private static List<String> run(String classPath, Object... steps) {
    return Jdk.JDK17
        .java("-cp", classPath, Steps.class.getName())
        .with(steps)
        .run()
        .lines()
        .toList();
  }

  static final class Steps {
    public static void main(String[] steps) {
      for (String step : steps) {
        switch (step) {
          case "install" -> SpanLinks.install();
          case "wrap" -> Application.wrap();
          default -> Application.use();
        }
      }
      System.out.println(SpanLinks.status());
    }
  }

  static final class Application {
    static void wrap() {
      ContextStorage.addWrapper(
          storage -> {
            System.out.println("wrapped");
            return storage;
          });
    }

    static void use() {
      Context.root().wrap(() -> {}).run();
    }
  }
}
