package io.stackweave.agent.internal.input.jfr.parser;

/**
 * A map of longs with no object for an entry, since each of millions of events looks up several.
 */
public final class LongMap {
  /** Open addressing, at most half full: a key, then its value. The key 0 marks a free slot. */
  private long[] slots = new long[32];

  private int size;
  private boolean hasZero;
  private long ofZero;

  public long get(long key, long fallback) {
    if (key == 0) {
      return hasZero ? ofZero : fallback;
    }
    int slot = slot(key);
    return slots[slot] == 0 ? fallback : slots[slot + 1];
  }

  public void put(long key, long value) {
    if (key == 0) {
      hasZero = true;
      ofZero = value;
      return;
    }
    int slot = slot(key);
    boolean added = slots[slot] == 0;
    slots[slot] = key;
    slots[slot + 1] = value;
    if (added && ++size * 4L > slots.length) {
      grow();
    }
  }

  private int slot(long key) {
    int mask = slots.length - 2;
    int slot = (int) ((key * 0x9E3779B97F4A7C15L) >>> Long.numberOfLeadingZeros(mask)) & mask;
    while (slots[slot] != key && slots[slot] != 0) {
      slot = (slot + 2) & mask;
    }
    return slot;
  }

  private void grow() {
    long[] old = slots;
    slots = new long[Math.multiplyExact(old.length, 2)];
    for (int at = 0; at < old.length; at += 2) {
      if (old[at] != 0) {
        System.arraycopy(old, at, slots, slot(old[at]), 2);
      }
    }
  }
}
