package io.stackweave.internal.symbols.bytes;

import java.util.Arrays;

/** A growing list of numbers, paid for from an allowance. */
public final class Longs {
  private static final int LARGEST = 1 << 28;

  private final Allowance allowance;
  private long[] values = new long[0];
  private int size;

  public Longs(Allowance allowance) {
    this.allowance = allowance;
  }

  public Longs add(long value) {
    if (size == values.length) {
      int added = 16 + size / 4;
      allowance.spend(size < LARGEST ? 8L * added : Long.MAX_VALUE);
      values = Arrays.copyOf(values, size + added);
    }
    values[size++] = value;
    return this;
  }

  public long get(int index) {
    return values[index];
  }

  public int size() {
    return size;
  }

  public void truncate(int newSize) {
    size = newSize;
  }

  /** In a sorted list, the index of the value, or a negative number. */
  public int search(long value) {
    return Arrays.binarySearch(values, 0, size, value);
  }

  public long[] toArray() {
    return Arrays.copyOf(values, size);
  }
}
