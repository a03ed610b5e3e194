package io.stackweave.internal.sampling.kernel;

import io.stackweave.internal.probe.PerfRing;
import io.stackweave.internal.probe.ProbeCalls;
import io.stackweave.internal.probe.ProbeCalls.ChannelThread;
import io.stackweave.internal.sampling.Channel;
import io.stackweave.internal.sampling.Sampler;
import io.stackweave.internal.threads.VisibleThreads;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Gives a channel's threads their counters. Each takes locked memory, so with many threads those
 * that have lately run the most have them.
 */
public final class ThreadCounters {
  /** With 36 KB each. */
  public static final int MOST = 512;

  private static final long REVIEW_PERIOD = TimeUnit.MILLISECONDS.toNanos(500);

  /** It rests this many times as long as it has worked. */
  private static final int REST = 20;

  /** One thread's counter. */
  public static final class Counter {
    final PerfRing ring;

    /** Where the thread stood at its last copy. */
    long lastSp, lastPc;

    Counter(PerfRing ring) {
      this.ring = ring;
    }
  }

  private final CounterPlan plan;
  private final Sampler sampler;
  private final ProbeCalls probe;
  private final Channel channel;
  private final VisibleThreads visible;
  private final Map<Integer, Counter> bySerial = new HashMap<>();
  private Map<Integer, Long> cpuTimes = Map.of();
  private int most = MOST;
  private int newestSeen;
  private long nextReview = System.nanoTime();
  private long restUntil = nextReview;
  private long unanswered;

  public ThreadCounters(CounterPlan plan, Sampler sampler, Channel channel) {
    this.plan = plan;
    this.sampler = sampler;
    this.channel = channel;
    probe = sampler.probe();
    visible = sampler.process().visibleThreads();
  }

  public @Nullable Counter of(int serial) {
    return bySerial.get(serial);
  }

  /** Follows threads that start, end or wake, if that is due. */
  public void follow() {
    long now = System.nanoTime();
    if (plan.traps() && most > 0 && probe.counterSignal(true) == 0) {
      most = 0;
      closeAll(now);
      channel.receiver().note("Counting ended early, since a library began to handle SIGTRAP.");
    }
    if (most == 0 || now - restUntil < 0) {
      return;
    }
    int newest = probe.threadsScan(0);
    boolean reviews = now - nextReview >= 0;
    if (reviews || newest != newestSeen) {
      newestSeen = newest;
      nextReview = reviews ? now + REVIEW_PERIOD : nextReview;
      long began = System.nanoTime();
      List<ChannelThread> threads =
          probe.channelThreads(
              channel.number(), reviews ? ProbeCalls.THREADS_WITH_TIMES : ProbeCalls.ALL_THREADS);
      restUntil = now + Math.min(REVIEW_PERIOD, REST * (System.nanoTime() - began));
      update(threads, reviews);
    }
  }

  /** Stops all counters. Returns how many samples up to a time have found no stack. */
  public long closeAll(long time) {
    List.copyOf(bySerial.keySet()).forEach(serial -> close(serial, time));
    return unanswered;
  }

  private void update(List<ChannelThread> threads, boolean hasTimes) {
    Set<Integer> ended = new HashSet<>(bySerial.keySet());
    threads.forEach(thread -> ended.remove(thread.serial()));
    if (!ended.isEmpty()) {
      sampler.drainAll();
      ended.forEach(serial -> close(serial, System.nanoTime()));
    }
    List<ChannelThread> without = new ArrayList<>();
    List<ChannelThread> idle = new ArrayList<>();
    for (ChannelThread thread : threads) {
      if (!bySerial.containsKey(thread.serial())) {
        without.add(thread);
      } else if (hasTimes && lately(thread) == 0) {
        idle.add(thread);
      }
    }
    without.sort(Comparator.comparingLong(this::lately).reversed());
    for (ChannelThread thread : without) {
      if (bySerial.size() >= most) {
        noteLimit();
        if (idle.isEmpty() || lately(thread) <= 0) {
          break;
        }
        ChannelThread leaving = idle.remove(idle.size() - 1);
        probe.counterSelect(leaving.slot(), leaving.serial(), channel.number(), false);
        close(leaving.serial(), System.nanoTime());
      }
      open(thread);
    }
    if (hasTimes) {
      cpuTimes = new HashMap<>();
      threads.forEach(thread -> cpuTimes.put(thread.serial(), thread.cpuTime()));
    }
  }

  /** Its CPU time since the last review. */
  private long lately(ChannelThread thread) {
    return thread.cpuTime() - cpuTimes.getOrDefault(thread.serial(), 0L);
  }

  private void open(ChannelThread thread) {
    int tid = visible.idOf(thread.tid());
    if (tid == 0 || !probe.counterSelect(thread.slot(), thread.serial(), channel.number(), true)) {
      return;
    }
    try {
      bySerial.put(thread.serial(), new Counter(new PerfRing(plan.request(), visible.pid(), tid)));
    } catch (PerfRing.Refused refused) {
      probe.counterSelect(thread.slot(), thread.serial(), channel.number(), false);
      if (refused.errno == KernelRights.ENOMEM) {
        most = bySerial.size();
        noteLimit();
      } else if (refused.errno != KernelRights.ESRCH) {
        channel.receiver().note("Some threads got no counter: " + refused.getMessage() + ".");
      }
    }
  }

  private void close(int serial, long time) {
    Counter counter = bySerial.get(serial);
    if (counter != null) {
      try {
        unanswered += counter.ring.takeUpTo(time).size() + counter.ring.takeLost();
      } finally {
        counter.ring.close();
        bySerial.remove(serial);
      }
    }
  }

  private void noteLimit() {
    channel
        .receiver()
        .note(
            "Only the "
                + most
                + " threads that had lately run the most had a counter of the kernel"
                + (most < MOST
                    ? "; for more, raise the limit on locked memory (ulimit -l)."
                    : "."));
  }
}
