package io.stackweave.agent.internal.input.jfr;

import java.util.Arrays;

/** Numbers each distinct row of an event's keys, so that an event costs one lookup. */
final class KeyRows {
  static final int THREAD = 0, STACK = 1, TYPE = 2, STATE = 3;

  private static final int WIDTH = 4;
  private static final long SPREAD = 0x9E3779B97F4A7C15L;

  private long[] rows = new long[16 * WIDTH];

  /** Open addressing, at most a quarter full; holds a row's number plus one. */
  private int[] index = new int[rows.length];

  private int size;

  int size() {
    return size;
  }

  long key(int row, int column) {
    return rows[row * WIDTH + column];
  }

  int rowOf(long thread, long stack, long type, long state) {
    int slot = slot(thread, stack, type, state);
    if (index[slot] != 0) {
      return index[slot] - 1;
    }
    System.arraycopy(new long[] {thread, stack, type, state}, 0, rows, size * WIDTH, WIDTH);
    index[slot] = ++size;
    if (size * WIDTH == rows.length) {
      grow();
    }
    return size - 1;
  }

  private int slot(long thread, long stack, long type, long state) {
    int mask = index.length - 1;
    long hash = ((stack * SPREAD + thread) * SPREAD + type * 31 + state) * SPREAD;
    for (int slot = (int) (hash >>> Long.numberOfLeadingZeros(mask)); ; slot = (slot + 1) & mask) {
      int at = (index[slot] - 1) * WIDTH;
      if (at < 0
          || (rows[at + THREAD] == thread
              && rows[at + STACK] == stack
              && rows[at + TYPE] == type
              && rows[at + STATE] == state)) {
        return slot;
      }
    }
  }

  private void grow() {
    rows = Arrays.copyOf(rows, 2 * rows.length);
    index = new int[rows.length];
    for (int row = 0; row < size; row++) {
      index[slot(key(row, THREAD), key(row, STACK), key(row, TYPE), key(row, STATE))] = row + 1;
    }
  }
}
