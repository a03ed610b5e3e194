package io.stackweave.internal.sampling.memory;

/**
 * Keeps a live profile from filling a heap whose young collections free no object that is followed.
 * The probe bounds the bytes of those objects, but not of all that they refer to. So this watches
 * the heap, and has fewer samples followed when it fills.
 */
public final class HeapGuard {
  /** A collection has three pauses. */
  private static final int CYCLE = 3;

  private static final int STEP = 8;

  private final long maxBytes;
  private final long allowance;
  private long interval;
  private long level;
  private long lowest = Long.MAX_VALUE;
  private long lookedAt = -1;
  private long steppedAt = -1;

  HeapGuard(long maxBytes, long usedBytes, long interval) {
    this.maxBytes = maxBytes;
    this.interval = interval;
    level = usedBytes;
    allowance = Math.max(maxBytes / 256, Math.min(maxBytes / 32, (maxBytes - usedBytes) / 8));
  }

  /** The bytes of the objects that may be followed before a major collection has seen them. */
  long allowance() {
    return allowance;
  }

  /** For how many allocated bytes one sample may be followed. */
  public long interval() {
    return interval;
  }

  /** Whether so few may be followed that they would tell nothing. */
  public boolean givesUp() {
    return interval > maxBytes / 8;
  }

  /** Returns whether it has made the interval longer. */
  boolean look(long pauses, long usedBytes) {
    if (lookedAt < 0) {
      lookedAt = steppedAt = pauses;
    }
    lowest = Math.min(lowest, usedBytes);
    boolean step = maxBytes - usedBytes < maxBytes / 32 && pauses - steppedAt >= CYCLE;
    if (pauses - lookedAt >= 2 * CYCLE) {
      // What is left after collections has taken a quarter of the room. That may be the very leak.
      boolean grown = lowest - level > (maxBytes - level) / 4;
      step |= grown && interval * STEP <= maxBytes / 64;
      level = grown ? lowest : Math.min(level, lowest);
      lowest = Long.MAX_VALUE;
      lookedAt = pauses;
    }
    if (!step || givesUp()) {
      return false;
    }
    steppedAt = pauses;
    interval *= STEP;
    return true;
  }
}
