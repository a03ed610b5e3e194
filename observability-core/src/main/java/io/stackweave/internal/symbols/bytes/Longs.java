package io.stackweave.internal.symbols.bytes;

import java.util.Arrays;

/** A growing list of numbers, paid for from an allowance. */
public final class Longs {
  private static final int LARGEST = 1 << 28;

  private Allowance allowance;
  private long[] values = new long[0];
  private int size;
  private int paidFor;

  public Longs(Allowance allowance) {
    this.allowance = allowance;
  }

  public Longs add(long value) {
    if (size == paidFor) {
      int added = 16 + size / 4;
      allowance.spend(size < LARGEST ? 8L * added : Long.MAX_VALUE);
      paidFor += added;
      values = paidFor > values.length ? Arrays.copyOf(values, paidFor) : values;
    }
    values[size++] = value;
    return this;
  }

  public long get(int index) {
    return values[index];
  }

  public void set(int index, long value) {
    values[index] = value;
  }

  public int size() {
    return size;
  }

  public void truncate(int newSize) {
    size = newSize;
  }

  public void sort() {
    Arrays.sort(values, 0, size);
  }

  /** In a sorted list, the index of the value, or a negative number. */
  public int search(long value) {
    return search(0, size, value);
  }

  /** As {@link Arrays#binarySearch(long[], int, int, long)}. */
  public int search(int from, int to, long value) {
    return Arrays.binarySearch(values, from, to, value);
  }

  /** A list of just this size, which cannot grow. */
  public Longs copy() {
    Longs copy = new Longs(new Allowance(0));
    copy.values = Arrays.copyOf(values, size);
    copy.size = size;
    copy.paidFor = size;
    return copy;
  }

  /** Empties it and keeps its array, which the next user pays for as if it were new. */
  Longs reuse(Allowance next) {
    allowance = next;
    size = 0;
    paidFor = 0;
    return this;
  }
}
