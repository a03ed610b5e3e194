package io.stackweave.internal.walker;

import java.util.Arrays;

/** The indexes of the words of a stack that have decided a walk. */
final class Footprint {
  private static final int MOST_WORDS = 1024;
  private static final int OFF = -1;

  private final int[] positions = new int[MOST_WORDS];
  private int size = OFF;

  void start() {
    size = 0;
  }

  /** Something else has had a say in the walk, or nobody asks. */
  void giveUp() {
    size = OFF;
  }

  boolean isKept() {
    return size != OFF;
  }

  void add(int position) {
    if (size == MOST_WORDS) {
      giveUp();
    } else if (isKept()) {
      positions[size++] = position;
    }
  }

  int[] positions() {
    return Arrays.copyOf(positions, size);
  }
}
