package io.stackweave.internal.vitals;

import io.stackweave.internal.vitals.gauge.Gauge;
import java.time.Duration;

/** A gauge, which is read the less often the more it costs. */
final class PacedGauge {
  /** So each takes about 0.02% of a core at most. */
  private static final int REST_FOR_EACH_NANO = 5000;

  private final Gauge gauge;
  private final long shortestRest;
  private final long longestRest;
  private long lastCost;
  private long due;

  PacedGauge(Gauge gauge, Duration shortestRest, Duration longestRest) {
    this.gauge = gauge;
    this.shortestRest = shortestRest.toNanos();
    this.longestRest = longestRest.toNanos();
    due = System.nanoTime();
  }

  boolean isDue(long now) {
    return now - due >= 0;
  }

  /** Whether it costs too little to be worth saving. */
  boolean isCheap() {
    return shortestRest == longestRest;
  }

  void read(long now, Gauge.Reading into) {
    // If it throws, it is not due again at once.
    due = now + shortestRest;
    long began = System.nanoTime();
    gauge.read(into);
    // One reading may have been held up by a pause, or by other threads.
    long cost = System.nanoTime() - began;
    long rest = REST_FOR_EACH_NANO * Math.min(cost, lastCost);
    due = now + Math.max(shortestRest, Math.min(longestRest, rest));
    lastCost = cost;
  }
}
