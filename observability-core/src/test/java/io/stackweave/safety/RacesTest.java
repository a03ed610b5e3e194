package io.stackweave.safety;

import static io.stackweave.safety.Scenes.await;
import static io.stackweave.safety.Scenes.daemon;
import static io.stackweave.safety.Scenes.options;
import static io.stackweave.safety.Scenes.profile;
import static io.stackweave.safety.Scenes.settings;
import static io.stackweave.safety.Scenes.spin;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonParser;
import io.stackweave.BusyException;
import io.stackweave.Capture;
import io.stackweave.CaptureSummary;
import io.stackweave.Stackweave;
import io.stackweave.UnknownCaptureException;
import io.stackweave.testing.Child;
import io.stackweave.testing.Jdk;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Starting and stopping, in haste and from all sides. */
class RacesTest {
  @TestFactory
  Stream<DynamicTest> races() {
    return Checks.in(Jdk.JDK25, RacesTest.class);
  }

  @Test
  void exitInMidCaptureIsPromptAndLeavesOnlyWholeFiles(@TempDir Path folder) throws IOException {
    try (Child child = Jdk.JDK17.main(List.of(), Exits.class, folder).start()) {
      assertThat(child.awaitExit()).isEqualTo(7);
      assertThat(child.out() + child.err()).isEmpty();
    }
    try (Stream<Path> files = Files.list(folder)) {
      assertThat(files.filter(file -> file.toString().endsWith(".json")))
          .isNotEmpty()
          .allSatisfy(
              file ->
                  assertThat(
                          JsonParser.parseString(Files.readString(file))
                              .getAsJsonObject()
                              .has("stacks"))
                      .isTrue());
    }
  }

  @Check
  static void fiveThousandCyclesLeakNothing(Stackweave stackweave) throws IOException {
    spin("napping", () -> Thread.sleep(1));
    stackweave.snapshot("");
    int files = Objects.requireNonNull(new File("/proc/self/fd").list()).length;
    int mappings = Files.readAllLines(Path.of("/proc/self/maps")).size();
    long handler = Natives.handlerOf(Scenes.probe().signal());
    for (int i = 0; i < 5000; i++) {
      String event = i % 2 == 0 ? "cpu" : "wall";
      stackweave.stop(stackweave.start(options("interval=1ms event=" + event)));
    }
    assertThat(Files.readString(Path.of("/proc/self/timers"))).isEmpty();
    assertThat(Objects.requireNonNull(new File("/proc/self/fd").list()).length)
        .isLessThan(files + 20);
    assertThat(Files.readAllLines(Path.of("/proc/self/maps")).size()).isLessThan(mappings + 200);
    assertThat(Natives.handlerOf(Scenes.probe().signal())).isEqualTo(handler);
    assertThat(stackweave.status().lines()).hasSize(1);
  }

  @Check
  static void fourClientsRace(Stackweave stackweave) throws InterruptedException {
    AtomicInteger refusals = new AtomicInteger();
    List<Thread> clients = new ArrayList<>();
    // However the clients are scheduled, one of them meets this.
    long first = stackweave.start(options("duration=10m"));
    for (int seed = 0; seed < 4; seed++) {
      Random random = new Random(seed);
      clients.add(
          daemon(
              "client",
              () -> {
                for (int i = 0; i < 100; i++) {
                  try {
                    act(stackweave, random.nextInt(6));
                  } catch (BusyException busy) {
                    assertThat(busy).hasMessageMatching("Capture \\d+ \\(event=.*");
                    refusals.incrementAndGet();
                  } catch (UnknownCaptureException replacedByNewerOnes) {
                    assertThat(replacedByNewerOnes).hasMessageContaining("kept");
                  }
                }
              }));
    }
    await("a refusal", () -> refusals.get() > 0);
    stackweave.stop(first);
    for (Thread client : clients) {
      client.join();
    }
    stackweave.stopContinuous();
    assertThat(refusals).hasPositiveValue();
    assertThat(stackweave.captures()).allMatch(CaptureSummary::finished);
    assertThat(stackweave.status()).doesNotContain("failed");
  }

  private static void act(Stackweave stackweave, int choice) {
    switch (choice) {
      case 0 -> assertThat(stackweave.snapshot("client").count()).isPositive();
      case 1 -> stackweave.stop(stackweave.start(options("interval=1ms")));
      case 2 -> stackweave.stop(stackweave.start(options("event=wall interval=1ms")));
      case 3 -> profile(stackweave, "duration=10ms");
      case 4 -> stackweave.startContinuous();
      default -> stackweave.stopContinuous();
    }
  }

  static final class Exits {
    public static void main(String[] arguments) {
      Stackweave stackweave =
          Stackweave.open(settings("stall.threshold", "10s", "output-dir", arguments[0]));
      spin("busy");
      stackweave.start(options("interval=1ms"));
      stackweave.start(options("event=wall interval=1ms"));
      Capture snapshot = stackweave.snapshot("");
      AtomicInteger saved = new AtomicInteger();
      spin(
          "saver",
          () -> {
            snapshot.save("json", stackweave.outputDirectory());
            saved.incrementAndGet();
          });
      await("some files", () -> saved.get() > 3);
      System.exit(7);
    }

    private Exits() {}
  }
}
