package io.stackweave;

import io.stackweave.internal.spi.Implementations;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;

/**
 * What is wrong with a JVM, with the cause first. Immutable. Not meant to be implemented outside
 * Stackweave: later releases add methods.
 */
public interface Diagnosis {
  /** How long a diagnosis looks at most, unless it is told otherwise. */
  Duration DURATION = Duration.ofSeconds(14);

  /**
   * Looks at this JVM for up to {@link #DURATION}, and returns then. Its captures are kept as any
   * others are.
   *
   * @throws BusyException if a diagnosis is running
   */
  static Diagnosis of(Stackweave stackweave) {
    return of(stackweave, DURATION);
  }

  /** The same with a longer look, which finds slower leaks, or a shorter one. */
  static Diagnosis of(Stackweave stackweave, Duration duration) {
    return Implementations.<Stackweave, Diagnosis>diagnoses().take(stackweave, duration);
  }

  /** Whether it has notes at most. */
  boolean healthy();

  /** One sentence: the cause, or that no trouble was found. */
  String headline();

  /** All of it, as {@code text}, {@code json} or {@code html}. */
  String render(String format);

  /** Writes a new file in one of those formats, whole or not at all, and returns its path. */
  Path save(String format, Path directory) throws IOException;
}
