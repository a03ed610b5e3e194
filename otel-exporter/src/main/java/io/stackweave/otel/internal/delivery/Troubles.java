package io.stackweave.otel.internal.delivery;

import io.stackweave.ExportStatus.Cause;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** What went wrong last, for the status and, at a set rate, for the log. Anyone may read it. */
final class Troubles {
  private static final Duration WARNING_INTERVAL = Duration.ofMinutes(5);

  private final String destination;
  private volatile String lastError = "";
  private volatile Cause current = Cause.NONE;
  private long nextWarningNanos = System.nanoTime();

  Troubles(String destination) {
    this.destination = destination;
  }

  /** Why the latest attempt failed, if it did. */
  Cause current() {
    return current;
  }

  String lastError() {
    return lastError;
  }

  /** For the exporter's thread, after each attempt. One that succeeded may have a warning. */
  void report(Cause cause, String problem) {
    if (problem.isEmpty()) {
      current = cause;
      return;
    }
    record(cause, problem);
    if (System.nanoTime() - nextWarningNanos >= 0) {
      nextWarningNanos = System.nanoTime() + WARNING_INTERVAL.toNanos();
      System.getLogger("io.stackweave.otel")
          .log(Level.WARNING, "Profile export to " + destination + ": " + problem);
    }
  }

  /** Without logging. */
  void record(Cause cause, String problem) {
    current = cause;
    lastError = Instant.now().truncatedTo(ChronoUnit.SECONDS) + " " + problem;
  }
}
