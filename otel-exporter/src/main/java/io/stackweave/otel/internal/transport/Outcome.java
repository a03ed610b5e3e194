package io.stackweave.otel.internal.transport;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What became of one attempt.
 *
 * @param problem the cause and the likely cure, or empty. An accepted request may have a warning.
 * @param retryAfter how long the receiver asked us to wait, if it did
 */
public record Outcome(Verdict verdict, String problem, @Nullable Duration retryAfter) {
  /** What to do with the request. */
  public enum Verdict {
    ACCEPTED,
    RETRY,
    REFUSED
  }

  static Outcome accepted(String warning) {
    return new Outcome(Verdict.ACCEPTED, warning, null);
  }

  static Outcome retry(String problem, @Nullable Duration after) {
    return new Outcome(Verdict.RETRY, problem, after);
  }

  static Outcome refused(String problem) {
    return new Outcome(Verdict.REFUSED, problem, null);
  }
}
