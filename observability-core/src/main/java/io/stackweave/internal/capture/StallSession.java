package io.stackweave.internal.capture;

import io.stackweave.CaptureOptions;
import io.stackweave.Event;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.probe.ProbeCalls;
import io.stackweave.internal.target.SampleRecord;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Beats for the native watchdog, and turns the stacks that it took during a stall into a capture.
 */
final class StallSession implements Session {
  /** The property of a thread that kept the JVM from reaching its safepoint. */
  private static final String NOT_STOPPED = "stall.not-stopped";

  private static final long LONGEST_BEAT = TimeUnit.MILLISECONDS.toNanos(100);
  private static final int NAMES_LISTED = 8;

  private final Sampler sampler;

  private final long threshold;
  private final Results results;
  private final Set<KnownThread> notStopped = new LinkedHashSet<>();
  private final Set<KnownThread> running = new LinkedHashSet<>();
  private @Nullable Collector collector;

  /** The watchdog's file is for a JVM that never resumes. */
  StallSession(Sampler sampler, Path report, Results results) {
    this.sampler = sampler;

    this.results = results;
    threshold = sampler.config.stallThreshold().toNanos();
    sampler.activate();
    sampler.catalog.refresh();
    if (ProbeCalls.watchdogStart(
            sampler.number(Channel.STALL),
            threshold,
            (report + "\0").getBytes(StandardCharsets.UTF_8))
        == 0) {
      throw new IllegalStateException(
          "another copy of Stackweave in this process watches for stalls, or no thread can be"
              + " started");
    }
    sampler.open(Channel.STALL, this, ProbeCalls.SNAPSHOT, 0);
  }

  @Override
  public void accept(KnownThread thread, SampleRecord record) {
    // An answer that comes after the end's mark belongs to no stall.
    if (collector == null) {
      return;
    }
    if (sampler.walkers.holdsUpSafepoint(record)) {
      notStopped.add(thread);
    } else if (!record.blocked()
        && record.javaState() == 0
        && !thread.name().startsWith("stackweave-")) {
      running.add(thread);
    }
    sampler.walkers.collect(thread, record, sampler.walkers.state(record), collector);
  }

  @Override
  public long tick(long now) {
    ProbeCalls.heartbeat();
    return now + Math.min(LONGEST_BEAT, threshold / 8);
  }

  void mark(SampleRecord record) {
    if (record.type() == SampleRecord.STALL_BEGAN) {
      collector =
          new Collector(sampler.config.memoryBytes() / 2, sampler.counters, record.weight());
    } else {
      deliver(record.weight());
    }
  }

  private void deliver(long end) {
    long lost = ProbeCalls.channelTakeLost(sampler.number(Channel.STALL));
    Collector stall = collector;
    collector = null;
    if (stall != null && stall.count() > 0) {
      stall.stoppedAt(end);
      stall.lose(lost, Counters.Loss.UNSAMPLED);
      sampler.catalog.refresh();
      stall.note(
          notStopped.isEmpty()
              ? "Every Java thread had stopped, so the JVM's own work took the time. Running: "
                  + names(running)
                  + "."
              : "The JVM was waiting for these threads to reach a safepoint: "
                  + names(notStopped)
                  + ".");
      List<Location> locations =
          stall.threads().stream()
              .map(
                  thread ->
                      thread
                          .toLocation(-1)
                          .withProperties(
                              notStopped.contains(thread) ? Map.of(NOT_STOPPED, "true") : Map.of()))
              .toList();
      String reason =
          "stall: Java did not run for "
              + TimeUnit.NANOSECONDS.toMillis(end - stall.startNanos())
              + " ms";
      CaptureStore.Running capture =
          results.store.beginAlways(CaptureOptions.of(Event.SNAPSHOT).withReason(reason));
      results.finishStall(
          capture,
          stall.finish(
              capture.id, new InterruptGenerator(Event.SNAPSHOT, 0), reason, -1, locations));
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

  @Override
  public void note(String note) {}

  @Override
  public void end() {
    sampler.close(Channel.STALL);
  }
}
