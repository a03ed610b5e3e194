package io.stackweave.otel.internal.delivery;

import io.stackweave.Capture;
import io.stackweave.Event;
import io.stackweave.internal.bridge.OtlpProfile;
import java.time.Instant;

/** Tells captures apart, also one trace's part from its whole, without keeping them alive. */
record CaptureKey(long id, Event event, Instant start, Instant end, long count, int content) {
  static CaptureKey of(Capture it) {
    return new CaptureKey(
        it.id(),
        it.event(),
        it.start(),
        it.start().plus(it.duration()),
        it.count(),
        OtlpProfile.fingerprint(it));
  }

  boolean overlaps(CaptureKey other) {
    return event == other.event && start.isBefore(other.end) && other.start.isBefore(end);
  }
}
