package io.stackweave.internal.sampling.memory;

import io.stackweave.internal.aggregate.SampledThread;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.walker.stack.Place;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/**
 * The sampled allocations that have not been seen freed, in order of time and in bounded memory.
 * When it is full it raises a floor: a lighter sample stays only by chance, and then weighs as much
 * as the floor. That keeps every total unbiased, and spares the large allocations.
 */
public final class Survivors {
  /** A quarter of the probe's smallest table, so that its searches stay short. */
  private static final int MAX_COUNT = 1 << 14;

  private static final int FIRST_SWEEP_AT = 1 << 10;
  private static final int DROPS_AT_ONCE = 256;

  /** One sampled allocation. */
  public static final class Kept {
    public final SampledThread thread;
    public final Place[] stack;
    public final SampleRecord record;
    final long key;
    long weight;

    /** As of the last sweep. */
    private long share = Followed.NOT_KNOWN;

    public Kept(long key, SampledThread thread, Place[] stack, SampleRecord record, long weight) {
      this.key = key;
      this.thread = thread;
      this.stack = stack;
      this.record = record;
      this.weight = weight;
    }

    /** The bytes that it stands for, and that are known to be left. */
    public long liveBytes() {
      return Math.round(weight * ((double) Math.max(0, share) / Followed.WHOLE));
    }

    long bytes() {
      return SampleRecord.STACK_AT + 200 + 4L * stack.length;
    }
  }

  private final Followed followed;
  private final long limitBytes;
  private final SplittableRandom random;
  private final long[] drops = new long[DROPS_AT_ONCE];
  private int dropCount;
  private List<Kept> all = new ArrayList<>();
  private long bytes;
  private int sweepAt = FIRST_SWEEP_AT;
  private long floor;

  public Survivors(Followed followed, long limitBytes, long seed) {
    this.followed = followed;
    this.limitBytes = limitBytes;
    random = new SplittableRandom(seed);
  }

  /** The least weight of a sample; 0 if none has been left out. */
  public long floor() {
    return floor;
  }

  /** The weight with which to keep a sample, or 0 to leave it out. */
  public long admit(long weight) {
    return weight >= floor ? weight : random.nextLong(floor) < weight ? floor : 0;
  }

  public void add(Kept kept) {
    putBack(kept);
    if (all.size() >= sweepAt || bytes > limitBytes) {
      sweep();
      while (all.size() > MAX_COUNT / 4 * 3 || (bytes > limitBytes / 4 * 3 && all.size() > 1)) {
        long lightest = all.stream().mapToLong(one -> one.weight).min().orElseThrow();
        raiseFloor(2 * Math.max(floor, lightest));
      }
      sweepAt = Math.min(MAX_COUNT, Math.max(FIRST_SWEEP_AT, 2 * all.size()));
    }
  }

  /** Stops following an allocation, by the next {@link #flush} at the latest. */
  public void drop(long key) {
    drops[dropCount++] = key;
    if (dropCount == drops.length) {
      flush();
    }
  }

  public void flush() {
    if (dropCount > 0) {
      followed.drop(Arrays.copyOf(drops, dropCount));
      dropCount = 0;
    }
  }

  /** Takes out those that have been freed. */
  public void sweep() {
    List<Kept> taken = takeAll();
    long[] shares = taken.stream().mapToLong(kept -> kept.key).toArray();
    followed.sharesLeft(shares);
    for (int i = 0; i < shares.length; i++) {
      taken.get(i).share = shares[i];
      keepIf(shares[i] != 0, taken.get(i));
    }
  }

  /** Sweeps, takes out those that no collection has looked at, and returns their weight. */
  public long takeNotKnown() {
    sweep();
    long weight = notKnown();
    takeAll().forEach(kept -> keepIf(kept.share != Followed.NOT_KNOWN, kept));
    return weight;
  }

  /** The weight of those that no collection had looked at by the last sweep. */
  public long notKnown() {
    return all.stream()
        .filter(kept -> kept.share == Followed.NOT_KNOWN)
        .mapToLong(kept -> kept.weight)
        .sum();
  }

  private void raiseFloor(long least) {
    floor = Math.max(floor, least);
    for (Kept kept : takeAll()) {
      kept.weight = admit(kept.weight);
      keepIf(kept.weight > 0, kept);
    }
  }

  /** Those that are left, as of the last sweep. */
  public List<Kept> left() {
    return all;
  }

  private void keepIf(boolean wanted, Kept kept) {
    if (wanted) {
      putBack(kept);
    } else {
      drop(kept.key);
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
