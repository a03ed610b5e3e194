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
    return new Child(builder);
  }

  /** Runs to the end, demands exit code 0, and returns standard output. */
  public String run() {
    try (Child child = start()) {
      return child.awaitSuccess();
    }
  }
}
