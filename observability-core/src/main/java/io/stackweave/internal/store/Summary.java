package io.stackweave.internal.store;

import io.stackweave.Capture;
import io.stackweave.CaptureSummary;
import io.stackweave.Event;
import java.time.Duration;
import java.time.Instant;

/** One line in a list of captures. */
record Summary(
    long id,
    Event event,
    boolean finished,
    Instant start,
    Duration duration,
    Duration interval,
    long count,
    long lost,
    String reason,
    String failure)
    implements CaptureSummary {
  static Summary of(Capture done) {
    return new Summary(
        done.id(),
        done.event(),
        true,
        done.start(),
        done.duration(),
        done.interval(),
        done.count(),
        done.lost(),
        done.reason(),
        "");
  }

  Summary failedBecause(String cause) {
    return new Summary(
        id,
        event,
        true,
        start,
        Duration.between(start, Instant.now()),
        interval,
        0,
        0,
        reason,
        cause);
  }
}
