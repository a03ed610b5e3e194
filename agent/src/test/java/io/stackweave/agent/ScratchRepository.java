package io.stackweave.agent;

import io.stackweave.testing.Command;
import io.stackweave.testing.Oracles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** A local Maven repository with nothing of Stackweave. All else is shared with the real one. */
public record ScratchRepository(Path folder) implements AutoCloseable {
  public static ScratchRepository in(Path folder) throws IOException {
    Path cached = Path.of(System.getProperty("local.repository"));
    linkAllBut("io", cached, folder);
    linkAllBut("stackweave", cached.resolve("io"), folder.resolve("io"));
    return new ScratchRepository(folder);
  }

  public Command maven(Path project, Object... arguments) {
    return Command.of(Oracles.program("mvn"), "-q", "-B", "-Dmaven.repo.local=" + folder)
        .with(arguments)
        .env("MAVEN_OPTS", System.getenv().getOrDefault("MAVEN_OPTS", "-XX:TieredStopAtLevel=1"))
        .in(project);
  }

  /** JUnit would warn of each link as it cleans up. */
  @Override
  public void close() {
    Command.of("find", folder, "-type", "l", "-delete").run();
  }

  private static void linkAllBut(String name, Path from, Path to) throws IOException {
    Files.createDirectories(to);
    try (Stream<Path> entries = Files.list(from)) {
      for (Path entry : entries.filter(path -> !path.endsWith(name)).toList()) {
        Files.createSymbolicLink(to.resolve(entry.getFileName()), entry);
      }
    }
  }
}
