package io.stackweave.internal.sampling;

import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.aggregate.Counters;
import io.stackweave.internal.probe.ProbeCalls;
import io.stackweave.internal.target.SampleRecord;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Beats for the native watchdog, and gathers the stacks that it took during each stall. */
public final class StallWatch implements Receiver {
  /** The property of a thread that kept the JVM from reaching its safepoint. */
  private static final String NOT_STOPPED = "stall.not-stopped";

  private static final int NAMES_LISTED = 8;

  private final Sampler sampler;
  private final Unwinder unwinder;
  private final Stalls stalls;
  private final Set<KnownThread> notStopped = new LinkedHashSet<>();
  private final Set<KnownThread> running = new LinkedHashSet<>();
  private @Nullable Channel channel;
  private @Nullable Collector collector;

  /** Hears of stalls, after the fact. */
  public interface Stalls {
    /** Returns where the stall's stacks go. */
    Collector began(long nanos);

    /** Not called for a stall of which no stack was taken. */
    void ended(Collector stall);
  }

  public StallWatch(Sampler sampler, Unwinder unwinder, Stalls stalls) {
    this.sampler = sampler;
    this.unwinder = unwinder;
    this.stalls = stalls;
  }

  /** The watchdog's report is for a JVM that never resumes. */
  public void start(Duration threshold, Path report) {
    sampler.listThreads();
    channel = sampler.allot(this);
    channel.open(ProbeCalls.SNAPSHOT, 0);
    byte[] path = (report + "\0").getBytes(StandardCharsets.UTF_8);
    if (sampler.probe().watchdogStart(channel.number(), threshold.toNanos(), path) == 0) {
      throw new IllegalStateException(
          "another copy of Stackweave in this process watches for stalls, or no thread can be"
              + " started");
    }
  }

  /** Tells the watchdog that Java runs. */
  public void beat() {
    sampler.probe().heartbeat();
  }

  public void stop() {
    Objects.requireNonNull(channel).close();
  }

  public void abandon() {
    if (channel != null) {
      channel.discard();
    }
  }

  @Override
  public void accept(KnownThread thread, SampleRecord record) {
    // An answer that comes after the end's mark belongs to no stall.
    if (collector == null) {
      return;
    }
    if (unwinder.holdsUpSafepoint(record)) {
      notStopped.add(thread);
    } else if (!record.blocked()
        && record.javaState() == 0
        && !thread.name().startsWith("stackweave-")) {
      running.add(thread);
    }
    unwinder.collect(thread, record, collector);
  }

  @Override
  public void mark(SampleRecord record) {
    if (record.type() == SampleRecord.STALL_BEGAN) {
      collector = stalls.began(record.weight());
    } else {
      deliver(record.weight());
    }
  }

  private void deliver(long end) {
    long lost = Objects.requireNonNull(channel).takeLost();
    Collector stall = collector;
    collector = null;
    if (stall != null && stall.count() > 0) {
      stall.stoppedAt(end);
      stall.lose(lost, Counters.Loss.UNSAMPLED);
      sampler.listThreads();
      stall.note(
          notStopped.isEmpty()
              ? "Every Java thread had stopped, so the JVM's own work took the time. Running: "
                  + names(running)
                  + "."
              : "The JVM was waiting for these threads to reach a safepoint: "
                  + names(notStopped)
                  + ".");
      if (sampler.process().threads().hasVirtual()) {
        stall.note(
            "Virtual threads that were on no carrier are left out, because they cannot be listed"
                + " while Java stands still. They did not run, so they did not cause the stall.");
      }
      for (KnownThread thread : notStopped) {
        stall.describe(thread, Map.of(NOT_STOPPED, "true"));
      }
      stalls.ended(stall);
    }
    notStopped.clear();
    running.clear();
  }

  private static String names(Set<KnownThread> threads) {
    String listed =
        threads.stream()
            .limit(NAMES_LISTED)
            .map(thread -> '"' + thread.name() + '"')
            .collect(Collectors.joining(", "));
    return threads.isEmpty()
        ? "none"
        : threads.size() > NAMES_LISTED
            ? listed + " and " + (threads.size() - NAMES_LISTED) + " more"
            : listed;
  }
}
