package io.stackweave.internal.sampling.memory;

/**
 * Keeps a live profile from filling a heap whose young collections free no object that is followed,
 * nor any that it refers to. At worst a sample so holds all the bytes that it stands for. So the
 * weight that is followed starts at a part of the room, and doubles only while collections show
 * that it holds little.
 */
final class HeapGuard {
  /** A collection has three pauses, so the heap is at its emptiest somewhere among four. */
  private static final int PAUSES_PER_LOOK = 4;

  /** A collection of so much takes a few seconds, during which other captures wait. */
  private static final long QUICK_BYTES = 4L << 30;

  private final long maxBytes;

  /** The least that has been in use. */
  private long level;

  private long lowest = Long.MAX_VALUE;
  private long lookedAt = -1;
  private long followed;
  private long followedAtLook;
  private long harmless;
  private boolean givenUp;

  HeapGuard(long maxBytes, long usedBytes) {
    this.maxBytes = maxBytes;
    level = usedBytes;
  }

  /** The size of the objects that may be followed before a major collection has seen them. */
  long sizeAllowance() {
    return Math.max(maxBytes / 256, Math.min(maxBytes / 32, room() / 8));
  }

  /** The weight of all the samples that may be followed; 0 once all must be let go. */
  long weightAllowance() {
    return givenUp ? 0 : Math.max(Math.max(1, room() / 6), 2 * harmless);
  }

  void follows(long weight) {
    followed += weight;
  }

  /** Returns true, once, if the heap is so full that the young samples must be let go. */
  boolean look(long pauses, long usedBytes) {
    lookedAt = lookedAt < 0 ? pauses : lookedAt;
    lowest = Math.min(lowest, usedBytes);
    level = Math.min(level, usedBytes);
    boolean full = false;
    if (pauses - lookedAt >= PAUSES_PER_LOOK) {
      harmless = lowest - level < room() / 16 ? followedAtLook : harmless;
      full = lowest - level > room() / 4 * 3;
      followedAtLook = followed;
      lowest = Long.MAX_VALUE;
      lookedAt = pauses;
    }
    full |= maxBytes - usedBytes < maxBytes / 64;
    boolean givesUp = full && followed > 0 && !givenUp;
    givenUp |= givesUp;
    return givesUp;
  }

  /**
   * Whether a major collection would be short, and could not make the application wait for room.
   */
  boolean allowsCollection(long usedBytes) {
    return !givenUp && usedBytes <= Math.min(maxBytes / 2, QUICK_BYTES);
  }

  private long room() {
    return maxBytes - level;
  }
}
