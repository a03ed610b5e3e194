package io.stackweave.internal.virtual;

import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.aggregate.ThreadFilter;
import io.stackweave.internal.aggregate.VirtualRow;
import io.stackweave.internal.aggregate.VirtualRows;
import io.stackweave.internal.definitions.SpanLink;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.javathreads.JavaThread;
import io.stackweave.internal.javathreads.JavaThreadList;
import io.stackweave.internal.probe.OwnCalls;
import io.stackweave.internal.virtual.LastingWaits.Entry;
import io.stackweave.internal.walker.stack.Walk;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/**
 * Adds to a wall profile the time that virtual threads spend on no carrier. Once in each interval,
 * at a random moment so that it falls into step with nothing, it looks at a bounded number of them.
 * It skips intervals among a crowd, or when it has used its share of the CPU, and the next look
 * then weighs more.
 */
public final class UnmountedSampler {
  /** Up to so many threads, a look takes all. */
  private static final int THREADS_PER_LOOK = 256;

  /** Of more, it picks so many. */
  private static final int PICKED_PER_LOOK = 64;

  /**
   * Among more than this, one thread is seldom picked twice, so only the shares of stacks can be
   * told. Fewer looks give those.
   */
  private static final int CROWD = 4_096;

  /** The mean rest after a look at a crowd grows with the profile's age, up to both of these. */
  private static final int MOST_INTERVALS_OF_REST = 9;

  private static final long LONGEST_MEAN_REST = TimeUnit.MILLISECONDS.toNanos(450);

  /** A profile with a filter starts by reading the names of this many. */
  private static final int MOST_SEARCHED = 250_000;

  /** It may use one part in this many of a core, and this much ahead, which covers a cold start. */
  private static final int CPU_SHARE = 100;

  private static final long CPU_ADVANCE = TimeUnit.MILLISECONDS.toNanos(200);

  private static final String ESTIMATED =
      "There are too many virtual threads to look at each. The time that they wait is estimated"
          + " from about "
          + PICKED_PER_LOOK
          + " that are picked at random each time, so a rare stack or span may be missing or count"
          + " too much, and the lengths of their single waits are not known.";

  private final JavaThreadList threads;
  private final UnmountedStacks stacks;
  private final ThreadFilter filter;
  private final long interval;
  private final int tid = OwnCalls.currentTid();
  private final LastingWaits waits = new LastingWaits();

  /**
   * Threads that a filter by name asks for. They are seen at every look and never picked at random,
   * so a few among very many are measured as well as if they were alone.
   */
  private final Map<Long, JavaThread> followed = new HashMap<>();

  /** The intervals up to here have been counted. */
  private long countedUntil;

  /** About how many threads there were at the last look. */
  private long lastCount;

  private boolean estimated;
  private long startedAt;
  private long nextLook;
  private long cpuCredit = CPU_ADVANCE;

  public UnmountedSampler(
      JavaThreadList threads, UnmountedStacks stacks, ThreadFilter filter, long intervalNanos) {
    this.threads = threads;
    this.filter = filter;
    this.stacks = stacks;
    interval = intervalNanos;
  }

  /** Loads and links what a look needs, so that the first one is not late. */
  public void prepare() {
    if (threads.hasVirtual()) {
      threads.visit(1, (thread, weight) -> stacks.walk(thread, false));
      if (!filter.takesAll()) {
        threads.visit(MOST_SEARCHED, (thread, weight) -> follow(thread));
      }
    }
  }

  public void start(long now) {
    startedAt = now;
    countedUntil = now;
    nextLook = now + ThreadLocalRandom.current().nextLong(interval);
  }

  /** Returns within how many nanoseconds it wants the next call. */
  public long tick(Collector collector) {
    long now = System.nanoTime();
    if (!threads.hasVirtual()) {
      // The walker comes by often enough to notice the first one.
      start(now);
      return Long.MAX_VALUE;
    }
    if (now - nextLook < 0) {
      return nextLook - now;
    }
    long intervals = (now - countedUntil) / interval + 1;
    long cpuBefore = OwnCalls.threadCpuTime(tid);
    look(collector, now, intervals);
    countedUntil += intervals * interval;
    cpuCredit = Math.min(CPU_ADVANCE, cpuCredit + intervals * interval / CPU_SHARE);
    cpuCredit -= (OwnCalls.threadCpuTime(tid) - cpuBefore) / threads.costFactor();
    long rest = Math.max(restAfterCrowd(), -cpuCredit * CPU_SHARE);
    nextLook = countedUntil + rest + ThreadLocalRandom.current().nextLong(interval);
    return Math.max(0, nextLook - System.nanoTime());
  }

  /** Of a random length, for the same reason as the moment of a look. */
  private long restAfterCrowd() {
    if (lastCount <= CROWD || !filter.takesAll()) {
      return 0;
    }
    long mean = Math.min((countedUntil - startedAt) / 4, LONGEST_MEAN_REST) / interval;
    long most = 2 * Math.min(mean, MOST_INTERVALS_OF_REST);
    return ThreadLocalRandom.current().nextLong(most + 1) * interval;
  }

  /** Counts the whole intervals that have passed since the last look. */
  public void settle(Collector collector) {
    long now = System.nanoTime();
    long intervals = (now - countedUntil) / interval;
    if (intervals > 0 && threads.hasVirtual()) {
      look(collector, now, intervals);
      countedUntil += intervals * interval;
      nextLook = Math.max(nextLook, countedUntil + ThreadLocalRandom.current().nextLong(interval));
    }
    waits.settle(collector);
    threads.noteUnlisted(collector::note);
  }

  private void look(Collector collector, long now, long intervals) {
    followed.values().removeIf(thread -> thread.state() == ThreadState.UNKNOWN);
    followed.values().forEach(thread -> add(collector, thread, 1));
    int budget = lastCount > THREADS_PER_LOOK ? PICKED_PER_LOOK : THREADS_PER_LOOK;
    lastCount = 0;
    threads.visit(
        budget,
        (thread, weight) -> {
          lastCount += weight;
          if (!followed.containsKey(thread.id())) {
            add(collector, thread, weight);
            if (weight > 1 && !filter.takesAll()) {
              follow(thread);
            }
          }
        });
    waits.endLook(collector, now, intervals, stacks.collections());
    if (estimated) {
      collector.note(ESTIMATED);
      estimated = false;
    }
  }

  private void follow(JavaThread thread) {
    if (followed.size() < THREADS_PER_LOOK / 2 && filter.takes(thread.name())) {
      followed.put(thread.id(), thread);
    }
  }

  private void add(Collector collector, JavaThread thread, long weight) {
    VirtualRows rows = collector.virtualRows();
    String name = thread.name();
    if (!rows.takes(name)) {
      return;
    }
    estimated |= weight > 1;
    ThreadState state = thread.state();
    SpanLink span = thread.span();
    Walk walk =
        state == ThreadState.UNKNOWN ? null : stacks.walk(thread, state == ThreadState.RUNNABLE);
    if (walk != null) {
      VirtualRow row = weight == 1 ? rows.of(thread.id(), name) : rows.sharedBy(name);
      Entry entry = new Entry(row, collector.stackOf(walk), state, span);
      long fingerprint = weight == 1 && state != ThreadState.RUNNABLE ? stacks.fingerprint() : 0;
      if (fingerprint == 0) {
        waits.count(entry, weight);
      } else {
        waits.follow(thread.id(), entry, fingerprint);
      }
    }
  }
}
