package io.stackweave.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A running program. Every wait has a deadline, and closing it kills the program. */
public final class Child implements AutoCloseable {
  private static final Duration DEADLINE = Duration.ofMinutes(6);

  private final List<String> command;
  private final Path out;
  private final Path err;
  private final Process process;

  Child(ProcessBuilder builder) {
    command = List.copyOf(builder.command());
    try {
      out = Files.createTempFile("child", ".out");
      err = Files.createTempFile("child", ".err");
      process = builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public Process process() {
    return process;
  }

  public String out() {
    return read(out);
  }

  public String err() {
    return read(err);
  }

  /** Waits until standard output or error matches the regular expression. */
  public Matcher awaitOutput(String regex) {
    Pattern pattern = Pattern.compile(regex);
    long deadline = System.nanoTime() + DEADLINE.toNanos();
    while (true) {
      boolean alive = process.isAlive();
      Matcher matcher = pattern.matcher(out() + err());
      if (matcher.find()) {
        return matcher;
      }
      if (!alive || System.nanoTime() > deadline) {
        throw failure("never printed " + regex);
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(25));
    }
  }

  public int awaitExit() {
    try {
      if (!process.waitFor(DEADLINE.toSeconds(), TimeUnit.SECONDS)) {
        throw failure("did not end");
      }
      return process.exitValue();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw failure("was interrupted");
    }
  }

  /** Demands exit code 0, and returns standard output. */
  public String awaitSuccess() {
    int code = awaitExit();
    if (code != 0) {
      throw failure("ended with " + code);
    }
    return out();
  }

  @Override
  public void close() {
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.destroyForcibly().onExit().join();
    out.toFile().delete();
    err.toFile().delete();
  }

  private AssertionError failure(String what) {
    String words =
        command.stream()
            .map(word -> word.length() > 200 ? "..." : word)
            .collect(Collectors.joining(" "));
    return new AssertionError(
        words + "\n" + what + "\n--- out\n" + tail(out()) + "\n--- err\n" + tail(err()));
  }

  private static String tail(String text) {
    return text.substring(Math.max(0, text.length() - 12_000));
  }

  private static String read(Path file) {
    try {
      return new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
