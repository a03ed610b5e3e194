package io.stackweave.internal.output.analysis;

import io.stackweave.internal.definitions.ContextTree;
import java.util.Arrays;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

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
    long[] ranked = IntStream.range(0, count).mapToLong(weights).sorted().toArray();
    return IntStream.range(0, count)
        .filter(id -> weights.applyAsLong(id) > 0)
        .mapToLong(id -> ((long) -Arrays.binarySearch(ranked, weights.applyAsLong(id)) << 32) | id)
        .sorted()
        .mapToInt(packed -> (int) packed)
        .toArray();
  }
}
