package io.stackweave.internal.output.text;

import io.stackweave.internal.definitions.ContextTree;
import java.util.Arrays;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/** Sums weights by pairs of numbers, in flat arrays, since every sample may have its own pair. */
final class Tally {
  private final ContextTree pairs = new ContextTree();
  private long[] weights = new long[64];

  void add(int first, int second, long weight) {
    int entry = pairs.child(first, second);
    if (entry == weights.length) {
      weights = Arrays.copyOf(weights, 2 * entry);
    }
    weights[entry] += weight;
  }

  int first(int entry) {
    return pairs.parent(entry);
  }

  int second(int entry) {
    return pairs.value(entry);
  }

  long weight(int entry) {
    return weights[entry];
  }

  int[] heaviestFirst() {
    return heaviestFirst(pairs.size(), this::weight);
  }

  /** The numbers below a count that have a weight. Ties keep their order. */
  static int[] heaviestFirst(int count, IntToLongFunction weights) {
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
