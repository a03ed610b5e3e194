package io.stackweave.testing;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.stream.Stream;

/** A program to run from a test. */
public final class Command {
  private final ProcessBuilder builder = new ProcessBuilder(new ArrayList<>());

  private Command() {}

  public static Command of(Object... words) {
    return new Command().with(words);
  }

  public Command with(Object... words) {
    Stream.of(words).map(String::valueOf).forEach(builder.command()::add);
    return this;
  }

  /** Puts a wrapper, such as {@code setpriv}, in front of the program. */
  public Command under(Object... words) {
    builder.command().addAll(0, Stream.of(words).map(String::valueOf).toList());
    return this;
  }

  public Command env(String name, Object value) {
    builder.environment().put(name, String.valueOf(value));
    return this;
  }

  public Command in(Path directory) {
    builder.directory(directory.toFile());
    return this;
  }

  public Child start() {
    Toolbox.path().ifPresent(this::confineTo);
    return new Child(builder);
  }

  private void confineTo(String path) {
    builder.environment().replace("PATH", System.getenv("PATH"), path);
    // Java looks for the program itself on this JVM's path, and not on the child's.
    String program = builder.command().get(0);
    if (!program.contains("/") && Oracles.find(program, path).isEmpty()) {
      throw new AssertionError(
          "Not every machine has " + program + "; ask for it with Oracles.program");
    }
  }

  /** Runs to the end, demands exit code 0, and returns standard output. */
  public String run() {
    try (Child child = start()) {
      return child.awaitSuccess();
    }
  }
}
