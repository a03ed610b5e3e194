package io.stackweave.jmx.internal.triggers;

import java.time.Duration;

/** The pause after a firing. */
final class Cooldown {
  private final long lengthNanos;
  private boolean begun;
  private long beganNanos;

  Cooldown(Duration length) {
    lengthNanos = length.toNanos();
  }

  void begin(long nanos) {
    begun = true;
    beganNanos = nanos;
  }

  long leftNanos(long nanos) {
    return begun ? Math.max(0, lengthNanos - (nanos - beganNanos)) : 0;
  }
}
