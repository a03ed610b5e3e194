package io.stackweave.stacks;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.CaptureOptions;
import io.stackweave.Stackweave;
import io.stackweave.Ways;
import io.stackweave.internal.definitions.Frame;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** Profiles javac from a cold JIT, on this module's sources. */
public final class JavacProfile {
  private JavacProfile() {}

  /** Takes the output folder, and optionally other sources and how many in 1,000 must be whole. */
  public static void main(String[] arguments) throws IOException {
    Path sources = Path.of(arguments.length > 1 ? arguments[1] : "src/main/java");
    int wanted = arguments.length > 2 ? Integer.parseInt(arguments[2]) : 990;
    try (Stackweave stackweave = Ways.open();
        Stream<Path> files = Files.walk(sources)) {
      String[] command =
          Stream.concat(
                  Stream.of("-proc:none", "-nowarn", "-d", arguments[0]),
                  files
                      .map(Path::toString)
                      .filter(name -> name.matches(".*(?<!module-info)\\.java")))
              .toArray(String[]::new);
      long id = stackweave.start(CaptureOptions.parse("interval=1ms duration=5m"));
      assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, command)).isZero();
      List<List<Frame>> stacks = Stacks.all(stackweave.stop(id));

      List<List<Frame>> whole = stacks.stream().filter(Stacks::isWhole).toList();
      System.out.printf("%d of %d stacks are whole%n", whole.size(), stacks.size());
      assertThat(stacks.size()).isGreaterThan(300);
      assertThat(whole.size()).isGreaterThanOrEqualTo(stacks.size() * wanted / 1000);
      whole.stream()
          .map(Stacks::names)
          .filter(
              names ->
                  names.stream().anyMatch(name -> name.startsWith("com.sun.tools.javac.comp.")))
          .forEach(
              names ->
                  assertThat(names)
                      .containsSubsequence(
                          "com.sun.tools.javac.main.Main.compile",
                          "JavacProfile.main",
                          "JavaMain"));
    }
  }
}
