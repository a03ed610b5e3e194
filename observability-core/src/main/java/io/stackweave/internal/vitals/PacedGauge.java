package io.stackweave.internal.vitals;

import io.stackweave.internal.vitals.gauge.Gauge;
import java.time.Duration;

/** A gauge, which is read the less often the more it costs. */
final class PacedGauge {
  /** So each takes about 0.01% of a core, and up to 0.1% where the detail is wanted. */
  private static final int REST_FOR_EACH_NANO = 10_000, EAGER_REST_FOR_EACH_NANO = 1000;

  private final Gauge gauge;
  private final long shortestRest;
  private final long longestRest;
  private long lastCost;
  private long readAt = System.nanoTime();
  private long cost;

  PacedGauge(Gauge gauge, Duration shortestRest, Duration longestRest) {
    this.gauge = gauge;
    this.shortestRest = shortestRest.toNanos();
    this.longestRest = longestRest.toNanos();
  }

  boolean isDue(long now, boolean eager) {
    long rest = cost * (eager ? EAGER_REST_FOR_EACH_NANO : REST_FOR_EACH_NANO);
    return now - readAt >= Math.max(shortestRest, Math.min(longestRest, rest));
  }

  /** Whether every period can have it. */
  boolean isCheap() {
    return longestRest < Duration.ofSeconds(10).toNanos();
  }

  void read(long now, Gauge.Reading into) {
    readAt = now;
    long began = System.nanoTime();
    gauge.read(into);
    // One reading may have been held up by a pause, or by other threads.
    long took = System.nanoTime() - began;
    cost = Math.min(took, lastCost);
    lastCost = took;
  }
}
