package io.stackweave.internal.queues;

import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.aggregate.ThreadFilter;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Queue;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.hotspot.threads.VmTables;
import io.stackweave.internal.probe.OwnCalls;
import io.stackweave.internal.walker.stack.Place;
import io.stackweave.internal.walker.stack.Walk;
import io.stackweave.walker.PhysicalFrame;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Adds to a wall profile the time that tasks wait in executors, which is their queues' length
 * summed over time. It cuts time into stretches and looks at a random moment of each, so that it
 * falls into step with nothing. A queue that has been empty for a while gets longer stretches.
 */
public final class QueueSampler {
  private static final int TASKS_PER_LOOK = 12;
  private static final long BUSY_STRETCH = TimeUnit.MILLISECONDS.toNanos(100);
  private static final long QUIET_STRETCH = TimeUnit.MILLISECONDS.toNanos(500);
  private static final int EMPTY_LOOKS_UNTIL_QUIET = 10;

  /** It may use one part in this many of a core, and this much ahead, which covers a cold start. */
  private static final int CPU_SHARE = 100;

  private static final long CPU_ADVANCE = TimeUnit.MILLISECONDS.toNanos(300);

  private final @Nullable KnownPools pools;
  private final long interval;
  private final Stretches busy;
  private final Stretches quiet;
  private final int tid = OwnCalls.currentTid();
  private final Walk walk = new Walk();
  private long startedAt;
  private long lastLook;
  private long restUntil;
  private long cpuCredit = CPU_ADVANCE;

  /** The interval in which new threads were last looked for. */
  private long updatedAt;

  private boolean anyBusy = true;

  /** Stretches of some intervals each, counted from the profile's start. */
  private final class Stretches {
    private final long length;

    /** The time of the next look, since the start. */
    long due;

    Stretches(long nanos) {
      length = Math.max(1, nanos / interval);
    }

    /** Plans the next look, and returns the interval that this stretch ends before. */
    long pass(long elapsed) {
      long end = (elapsed / interval / length + 1) * length;
      planFrom(end);
      return end;
    }

    void planFrom(long start) {
      due = start * interval + ThreadLocalRandom.current().nextLong(length * interval);
    }
  }

  /** Without tables it does nothing. */
  public QueueSampler(@Nullable VmTables vm, ThreadFilter filter, long intervalNanos) {
    pools = vm == null ? null : new KnownPools(vm, filter, TASKS_PER_LOOK, true);
    interval = intervalNanos;
    busy = new Stretches(BUSY_STRETCH);
    quiet = new Stretches(QUIET_STRETCH);
  }

  /** Finds the pools that are there, so that the first look is not late. */
  public void prepare() {
    if (pools != null) {
      pools.update(note -> {});
      pools.all.forEach(pool -> pool.countedUntil = 0);
    }
  }

  public void start(long now) {
    startedAt = now;
    busy.planFrom(0);
    quiet.planFrom(0);
  }

  /** Returns within how many nanoseconds it wants the next call. */
  public long tick(Collector collector) {
    if (pools == null) {
      return Long.MAX_VALUE;
    }
    long elapsed = System.nanoTime() - startedAt;
    if (elapsed >= nextLook()) {
      long cpuBefore = OwnCalls.threadCpuTime(tid);
      boolean allDue = elapsed >= quiet.due;
      look(
          pools,
          collector,
          elapsed >= busy.due ? busy.pass(elapsed) : 0,
          allDue ? quiet.pass(elapsed) : 0);
      cpuCredit = Math.min(CPU_ADVANCE, cpuCredit + (elapsed - lastLook) / CPU_SHARE);
      cpuCredit -= OwnCalls.threadCpuTime(tid) - cpuBefore;
      lastLook = elapsed;
      restUntil = elapsed - cpuCredit * CPU_SHARE;
    }
    return Math.max(0, nextLook() - (System.nanoTime() - startedAt));
  }

  /** Counts the whole intervals that have passed since the last look. */
  public void settle(Collector collector) {
    if (pools != null) {
      long until = (System.nanoTime() - startedAt) / interval;
      look(pools, collector, until, until);
    }
  }

  private long nextLook() {
    return Math.max(restUntil, anyBusy ? Math.min(busy.due, quiet.due) : quiet.due);
  }

  /** Counts the busy and the quiet pools up to an interval each; 0 leaves them alone. */
  private void look(KnownPools known, Collector collector, long busyUntil, long quietUntil) {
    long now = System.nanoTime();
    if (quietUntil > 0) {
      long current = (now - startedAt) / interval;
      known.update(collector::note);
      // A new pool has started at some time since the last search.
      long born = (updatedAt + current + 1) / 2;
      known.all.forEach(
          pool -> pool.countedUntil = pool.countedUntil < 0 ? born : pool.countedUntil);
      updatedAt = current;
    }
    Map<Long, Pool> seen = new HashMap<>();
    anyBusy = false;
    for (Pool pool : List.copyOf(known.all)) {
      boolean isQuiet = pool.emptyLooks >= EMPTY_LOOKS_UNTIL_QUIET;
      long intervals = (isQuiet ? quietUntil : busyUntil) - pool.countedUntil;
      KnownPools.Look look = intervals > 0 ? known.look(pool, collector::note) : null;
      Pool twin = look == null ? null : seen.putIfAbsent(look.executor(), pool);
      if (twin != null) {
        // The executor was moved while its workers were met.
        twin.workers.putAll(pool.workers);
        known.all.remove(pool);
      } else if (look != null) {
        pool.countedUntil += intervals;
        pool.emptyLooks = look.length() > 0 ? 0 : Math.min(pool.emptyLooks + 1, Short.MAX_VALUE);
        look.share(look.length() * intervals, ThreadLocalRandom.current().nextDouble())
            .forEach((method, weight) -> add(collector, pool, method, now, weight));
      }
      anyBusy |= pool.emptyLooks < EMPTY_LOOKS_UNTIL_QUIET;
    }
  }

  private void add(Collector collector, Pool pool, List<Frame> method, long now, long weight) {
    walk.clear();
    method.forEach(frame -> walk.add(placeOf(frame), 0, 0, 0));
    walk.add(placeOf(Queue.frameOf(pool.pool)), 0, 0, 0);
    collector.add(pool, collector.stackOf(walk), now, weight, ThreadState.WAITING);
  }

  private static Place placeOf(Frame frame) {
    return Place.of(
        frame.kind().isJava() ? PhysicalFrame.Kind.INTERPRETED : PhysicalFrame.Kind.STUB,
        List.of(frame));
  }
}
