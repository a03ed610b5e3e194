package io.stackweave.stacks;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.CaptureOptions;
import io.stackweave.Stackweave;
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

  public static void main(String[] arguments) throws IOException {
    try (Stackweave stackweave = Stackweave.open();
        Stream<Path> files = Files.walk(Path.of("src/main/java"))) {
      String[] command =
          Stream.concat(
                  Stream.of("-proc:none", "-nowarn", "-d", arguments[0]),
                  files.map(Path::toString).filter(name -> name.endsWith(".java")))
              .toArray(String[]::new);
      long id = stackweave.start(CaptureOptions.parse("interval=1ms duration=5m"));
      assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, command)).isZero();
      List<List<Frame>> stacks = Stacks.all(stackweave.stop(id));

      List<List<Frame>> whole = stacks.stream().filter(Stacks::isWhole).toList();
      assertThat(stacks.size()).isGreaterThan(300);
      assertThat(whole.size()).isGreaterThanOrEqualTo(stacks.size() * 99 / 100);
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
