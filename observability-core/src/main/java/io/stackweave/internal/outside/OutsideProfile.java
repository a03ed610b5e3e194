package io.stackweave.internal.outside;

import io.stackweave.CaptureOptions;
import io.stackweave.Event;
import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.aggregate.Counters;
import io.stackweave.internal.aggregate.ThreadFilter;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.outside.access.Access;
import io.stackweave.internal.outside.access.Activity;
import io.stackweave.internal.queues.QueueSampler;
import io.stackweave.internal.virtual.UnmountedSampler;
import io.stackweave.internal.walker.stack.Walk;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A cpu or wall profile. It visits every thread once in each interval, and weighs a sample by the
 * time since the thread's last one, so a late visit loses nothing. For cpu that is the thread's own
 * CPU time, and the weight waits until the thread is found running.
 */
final class OutsideProfile {
  private static final long RENAMING_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final long LONGEST_NAP = TimeUnit.MILLISECONDS.toNanos(50);

  private final OutsideJvm jvm;
  private final Access access;
  private final Recorder recorder;
  private final Collector collector;
  private final CaptureOptions options;
  private final ThreadFilter filter;
  private final boolean byCpu;
  private final long interval;
  private final @Nullable UnmountedSampler unmounted;
  private final QueueSampler queues;
  private final SplittableRandom random = new SplittableRandom();
  private final Map<OutsideThread, Account> accounts = new HashMap<>();
  private final Set<Integer> seenTids = new HashSet<>();

  /** A thread's time, on the profile's clock for it. */
  private static final class Account {
    /** Up to here it is in samples. */
    long counted;

    long owed;

    /** If its last sample found it asleep, how much it had run by then. */
    @Nullable Activity asleepAt;

    Account(long counted) {
      this.counted = counted;
    }
  }

  OutsideProfile(OutsideJvm jvm, Recorder recorder, CaptureOptions options) {
    this.jvm = jvm;
    this.recorder = recorder;
    this.options = options;
    access = jvm.access;
    collector = recorder.collector;
    filter = new ThreadFilter(options.threads());
    byCpu = options.event() == Event.CPU;
    interval = options.interval().toNanos();
    queues = new QueueSampler(byCpu ? null : jvm.vm, filter, interval);
    unmounted =
        byCpu
            ? null
            : new UnmountedSampler(
                recorder.javaThreads, recorder.unmountedStacks(), filter, interval);
  }

  Recording take(BooleanSupplier enough) {
    long start = collector.startNanos();
    long end = start + options.duration().toNanos();
    recorder.watchVitals();
    long firstCpu = access.files().cpuNanos();
    long lastCpu = firstCpu;
    long renamedAt = start - RENAMING_NANOS;
    long lastVisit = start;
    if (unmounted != null) {
      unmounted.prepare();
      unmounted.start(start);
    }
    queues.prepare();
    queues.start(start);
    for (boolean first = true, last = false; !last; first = false) {
      long now = System.nanoTime();
      last = now - end >= 0 || enough.getAsBoolean();
      boolean renames = last || now - renamedAt >= RENAMING_NANOS;
      renamedAt = renames ? now : renamedAt;
      List<OutsideThread> threads = jvm.roster.refresh(renames);
      if (threads.isEmpty()) {
        collector.note("The process ended during the profile, which has the samples up to then.");
        break;
      }
      visitAll(threads, first, lastVisit, Math.min(now - start, end - start) + start);
      lastCpu = Math.max(lastCpu, access.files().cpuNanos());
      lastVisit = now;
      if (unmounted != null && !last) {
        unmounted.tick(collector);
      }
      if (last) {
        queues.settle(collector);
      } else {
        queues.tick(collector);
        awaitNextInterval(start, end, enough);
      }
    }
    accounts.values().forEach(this::settle);
    if (unmounted != null) {
      unmounted.settle(collector);
    }
    if (!collector.hasThreads() && accounts.isEmpty() && !filter.takesAll()) {
      collector.note("No thread's name matches \"" + options.threads() + "\".");
    }
    if (!filter.takesAll()) {
      collector.noteThreads(options.threads());
    }
    if (byCpu && filter.takesAll()) {
      collector.processUsed(lastCpu - firstCpu);
    }
    collector.stoppedAt(lastVisit);
    return recorder.finish(InterruptGenerator.of(options), "read from outside");
  }

  /**
   * Visits come at a random moment of each interval, so that they follow no rhythm of the program.
   */
  private void awaitNextInterval(long start, long end, BooleanSupplier enough) {
    long next = ((System.nanoTime() - start) / interval + 1) * interval;
    long due = start + Math.min(next + random.nextLong(interval / 2 + 1), end - start);
    for (long left; (left = due - System.nanoTime()) > 0 && !enough.getAsBoolean(); ) {
      LockSupport.parkNanos(Math.min(Math.min(left, LONGEST_NAP), recorder.vitals.tick()));
    }
  }

  private void visitAll(List<OutsideThread> threads, boolean first, long lastVisit, long now) {
    Set<OutsideThread> gone = new HashSet<>(accounts.keySet());
    for (OutsideThread thread : threads) {
      recorder.vitals.tick();
      boolean justBorn = !seenTids.contains(thread.tid) && !first;
      Activity activity = filter.takes(thread.name()) ? access.activity(thread.tid) : null;
      if (activity != null) {
        gone.remove(thread);
        long cpuBefore = justBorn ? 0 : activity.cpuNanos();
        Account account = accounts.computeIfAbsent(thread, unused -> open(cpuBefore, lastVisit));
        account.owed = ((byCpu ? activity.cpuNanos() : now) - account.counted) / interval;
        if (account.owed > 0 && sample(thread, account, activity)) {
          account.counted += account.owed * interval;
          account.owed = 0;
        }
      }
    }
    gone.forEach(thread -> settle(Objects.requireNonNull(accounts.remove(thread))));
    seenTids.clear();
    threads.forEach(thread -> seenTids.add(thread.tid));
  }

  /** A random start credits a thread that uses less than an interval in proportion. */
  private Account open(long cpuBefore, long lastVisit) {
    long sinceStart = lastVisit - collector.startNanos();
    return new Account(
        byCpu ? cpuBefore - random.nextLong(interval) : lastVisit - sinceStart % interval);
  }

  /** Returns whether the weight that the thread is owed has found a stack. */
  private boolean sample(OutsideThread thread, Account account, Activity activity) {
    if (activity.equals(account.asleepAt)) {
      collector.repeat(thread, account.owed);
      return true;
    }
    ThreadSample copy = byCpu && !access.runs(thread.tid) ? null : jvm.sample(thread, false);
    if (copy == null || (byCpu && copy.call() != null)) {
      return false;
    }
    Walk walk = recorder.walk(copy.sample());
    if (walk.gap() != null && access.activity(thread.tid) == null) {
      // The walk may have failed only because the process is gone.
      return false;
    }
    recorder.openModules(walk);
    collector.add(thread, walk, copy.sample().time(), account.owed, copy.state());
    account.asleepAt = copy.call() == null ? null : activity;
    return true;
  }

  private void settle(Account account) {
    collector.lose(Math.max(0, account.owed), Counters.Loss.UNSAMPLED);
  }
}
