package io.stackweave;

import java.time.Duration;
import java.time.Instant;

/** One row in the list of running and kept captures. */
public interface CaptureSummary {
  long id();

  Event event();

  boolean finished();

  Instant start();

  /** How long it took or, while it runs, is meant to take. */
  Duration duration();

  Duration interval();

  /** The sum of all counts so far, in the event's {@link Event#unit() unit}. */
  long count();

  long lost();

  String reason();

  /** For one of {@link Stackweave#failures}, why it failed. Otherwise empty. */
  default String failure() {
    return "";
  }
}
