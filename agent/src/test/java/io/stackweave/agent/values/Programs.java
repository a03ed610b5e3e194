package io.stackweave.agent.values;

import io.stackweave.agent.AgentJar;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.Oracles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** Builds the programs that these tests look into, and looks. */
public final class Programs {
  /** gcore would write out all that is only reserved. */
  static final Object[] SMALL_CORE = {
    "-XX:CompressedClassSpaceSize=64m", "-XX:ReservedCodeCacheSize=32m", "-Xmx64m", "-Xss256k"
  };

  private Programs() {}

  /** Compiles a resource, and the other sources in the folder, for JDK 8. */
  public static void compile(String name, Path folder, String... flags) throws IOException {
    try (InputStream source = Programs.class.getResourceAsStream("/values/" + name + ".java")) {
      Files.copy(Objects.requireNonNull(source), folder.resolve(name + ".java"));
    }
    List<String> arguments = new ArrayList<>(List.of("--release", "8", "-nowarn", "-proc:none"));
    arguments.addAll(List.of(flags));
    try (Stream<Path> files = Files.list(folder)) {
      files.map(Path::toString).filter(file -> file.endsWith(".java")).forEach(arguments::add);
    }
    if (ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments.toArray(String[]::new))
        != 0) {
      throw new AssertionError("Cannot compile " + name);
    }
  }

  static String command(Object... arguments) {
    return Jdk.JDK17.java("-XX:TieredStopAtLevel=1", "-jar", AgentJar.path()).with(arguments).run();
  }

  static Path coreOf(long pid, Path folder) {
    Command.of(Oracles.program("gcore"), "-o", folder.resolve("core"), pid).run();
    return folder.resolve("core." + pid);
  }
}
