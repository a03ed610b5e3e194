package io.stackweave.internal.sampling;

import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.walker.Place;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/**
 * The sampled allocations that have not been seen freed, in order of time and in bounded memory.
 * When it is full it raises a floor: a lighter sample stays only by chance, and then weighs as much
 * as the floor. That keeps every total unbiased, and spares the large allocations.
 */
final class Survivors {
  /** A quarter of the probe's smallest table, so that its searches stay short. */
  private static final int MAX_COUNT = 1 << 14;

  private static final int FIRST_SWEEP_AT = 1 << 10;

  /** One sampled allocation. */
  static final class Kept {
    final long key;
    final KnownThread thread;
    final Place[] stack;
    final SampleRecord record;
    long weight;

    Kept(long key, KnownThread thread, Place[] stack, SampleRecord record, long weight) {
      this.key = key;
      this.thread = thread;
      this.stack = stack;
      this.record = record;
      this.weight = weight;
    }

    long bytes() {
      return SampleRecord.STACK_AT + 200 + 4L * stack.length;
    }
  }

  /** What the table needs of those who use it. */
  interface Watcher {
    double shareLeft(long key);

    void drop(long key);

    void onFreed(Kept freed);
  }

  private final Watcher watcher;
  private final long limitBytes;
  private final SplittableRandom random;
  private List<Kept> all = new ArrayList<>();
  private long bytes;
  private int sweepAt = FIRST_SWEEP_AT;
  private long floor;

  Survivors(Watcher watcher, long limitBytes, long seed) {
    this.watcher = watcher;
    this.limitBytes = limitBytes;
    random = new SplittableRandom(seed);
  }

  /** The least weight of a sample; 0 if the table was never full. */
  long floor() {
    return floor;
  }

  /** The weight with which to keep a sample, or 0 to leave it out. */
  long admit(long weight) {
    return weight >= floor ? weight : random.nextLong(floor) < weight ? floor : 0;
  }

  void add(Kept kept) {
    all.add(kept);
    bytes += kept.bytes();
    if (all.size() >= sweepAt || bytes > limitBytes) {
      sweep();
      while (all.size() > MAX_COUNT / 4 * 3 || (bytes > limitBytes / 4 * 3 && all.size() > 1)) {
        thin();
      }
      sweepAt = Math.min(MAX_COUNT, Math.max(FIRST_SWEEP_AT, 2 * all.size()));
    }
  }

  /** Takes out those that have been freed, and returns the rest. */
  List<Kept> sweep() {
    for (Kept kept : takeAll()) {
      if (watcher.shareLeft(kept.key) > 0) {
        putBack(kept);
      } else {
        watcher.drop(kept.key);
        watcher.onFreed(kept);
      }
    }
    return all;
  }

  private void thin() {
    long lightest = Long.MAX_VALUE;
    for (Kept kept : all) {
      lightest = Math.min(lightest, kept.weight);
    }
    floor = 2 * Math.max(floor, lightest);
    for (Kept kept : takeAll()) {
      kept.weight = admit(kept.weight);
      if (kept.weight > 0) {
        putBack(kept);
      } else {
        watcher.drop(kept.key);
      }
    }
  }

  private List<Kept> takeAll() {
    List<Kept> taken = all;
    all = new ArrayList<>();
    bytes = 0;
    return taken;
  }

  private void putBack(Kept kept) {
    all.add(kept);
    bytes += kept.bytes();
  }
}
