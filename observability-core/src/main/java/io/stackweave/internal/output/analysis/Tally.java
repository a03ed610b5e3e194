package io.stackweave.internal.output.analysis;

import io.stackweave.internal.definitions.ContextTree;
import java.util.Arrays;
import java.util.function.IntToLongFunction;

/** Sums weights by pairs of numbers, in flat arrays, since every sample may have its own pair. */
public final class Tally {
  private final ContextTree pairs = new ContextTree();
  private long[] weights = new long[64];

  /** Returns the pair's entry. Entries are numbered in the order of their first use. */
  public int add(int first, int second, long weight) {
    int entry = pairs.child(first, second);
    if (entry == weights.length) {
      weights = Arrays.copyOf(weights, 2 * entry);
    }
    weights[entry] += weight;
    return entry;
  }

  public int size() {
    return pairs.size();
  }

  public int first(int entry) {
    return pairs.parent(entry);
  }

  public int second(int entry) {
    return pairs.value(entry);
  }

  public long weight(int entry) {
    return weights[entry];
  }

  public int[] heaviestFirst() {
    return heaviestFirst(pairs.size(), this::weight);
  }

  /** The numbers below a count that have a weight. Ties keep their order. */
  public static int[] heaviestFirst(int count, IntToLongFunction weights) {
    // A weight may need all 64 bits, so its rank is packed with the number in its place.
    long[] ranked = new long[count];
    Arrays.setAll(ranked, weights);
    Arrays.sort(ranked);
    long[] packed = new long[count];
    int size = 0;
    for (int id = 0; id < count; id++) {
      long weight = weights.applyAsLong(id);
      if (weight > 0) {
        packed[size++] = ((long) -Arrays.binarySearch(ranked, weight) << 32) | id;
      }
    }
    Arrays.sort(packed, 0, size);
    int[] ids = new int[size];
    for (int i = 0; i < size; i++) {
      ids[i] = (int) packed[i];
    }
    return ids;
  }
}
