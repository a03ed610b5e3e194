package io.stackweave.internal.walker;

import io.stackweave.internal.walker.stack.Walk;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Whole walks, each with the words that decided it. A stack that has the same words in the same
 * places, under the same stamp, would be walked the same way, whatever else it holds. Comparing
 * costs far less than walking, and spares the JIT the walker.
 */
final class KnownWalks {
  private static final int SETS = 16;
  private static final int WAYS = 4;

  /** After this many walks in a row that were new, only one in so many is kept. */
  private static final int PATIENCE = 32;

  private final @Nullable Known[] known = new Known[SETS * WAYS];
  private int misses;
  private int kept;

  private static final class Known {
    final long key;
    final long stamp;
    final int[] positions;
    final long[] words;
    final Walk walk;

    Known(long key, long stamp, int[] positions, long[] stack, Walk walk) {
      this.key = key;
      this.stamp = stamp;
      this.positions = positions;
      this.walk = walk;
      words = new long[positions.length];
      for (int i = 0; i < words.length; i++) {
        words[i] = stack[positions[i]];
      }
    }

    boolean fits(long[] stack) {
      int same = 0;
      while (same < words.length && stack[positions[same]] == words[same]) {
        same++;
      }
      return same == words.length;
    }
  }

  /** The key stands for all else that decides a walk, and so for the stack's length too. */
  @Nullable Walk find(long key, long stamp, long[] stack) {
    int first = setOf(key);
    for (int way = 0; way < WAYS; way++) {
      Known one = known[first + way];
      if (one != null && one.key == key && one.stamp == stamp && one.fits(stack)) {
        misses = 0;
        return one.walk;
      }
    }
    misses++;
    return null;
  }

  void offer(long key, long stamp, long[] stack, Footprint footprint, Walk walk) {
    if (footprint.isKept() && walk.gap() == null && (misses < PATIENCE || misses % PATIENCE == 0)) {
      kept = (kept + 1) % WAYS;
      known[setOf(key) + kept] = new Known(key, stamp, footprint.positions(), stack, walk.copy());
    }
  }

  void clear() {
    Arrays.fill(known, null);
  }

  private static int setOf(long key) {
    return WAYS * ((int) ((key * 0x9E3779B97F4A7C15L) >>> 40) % SETS);
  }
}
