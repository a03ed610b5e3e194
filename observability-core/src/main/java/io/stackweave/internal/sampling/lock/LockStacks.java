package io.stackweave.internal.sampling.lock;

import io.stackweave.internal.aggregate.SampledThread;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.probe.ProbeCalls;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.walker.stack.Gap;
import io.stackweave.internal.walker.stack.Place;
import io.stackweave.internal.walker.stack.Walk;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Puts waited time under the stack of a waiter or a holder. A stack is taken a moment after the
 * wait was seen, so it only counts if a second look finds the same. One that sleeps on is not taken
 * again.
 */
final class LockStacks {
  /**
   * A long wait is split into samples of this much time, so that a part of a capture has its share.
   */
  private static final long LONGEST_SAMPLE = TimeUnit.MILLISECONDS.toNanos(100);

  /** Time that one poll has for one stack. The leaf is the lock's class. */
  record Charge(long time, long weight, Place leaf, ThreadState state) {}

  /**
   * A charge whose stack is on its way.
   *
   * @param doubted whether the stack must show that the thread was still at a monitor
   */
  private record Open(Charge charge, long askedAt, boolean doubted) {}

  /** Charges in a row to one stack, which make one sample. */
  private static final class Run {
    final Charge first;
    long weight;

    Run(Charge first) {
      this.first = first;
    }
  }

  private static final class Track {
    final List<Open> open = new ArrayList<>();

    /** The thread's CPU time when its stack was last asked for. */
    long askedAtCpu;

    final List<Run> runs = new ArrayList<>();
    Place[] stack = {};
    @Nullable SampleRecord record;

    /** While its CPU time is this, it is where the stack shows it; -1 if it ran. */
    long asleepAtCpu = -1;

    boolean charged;

    /** It has run on without answering, so only its Java frames can be had. */
    boolean silent;
  }

  private final LockSampling sampling;
  private final Map<PolledThread, Track> tracks = new HashMap<>();
  private final Walk scratch = new Walk();

  LockStacks(LockSampling sampling) {
    this.sampling = sampling;
  }

  /** Returns false if the thread had moved on by the time that its stack was taken. */
  boolean charge(PolledThread thread, Charge charge, BooleanSupplier stillTrue, boolean atMonitor) {
    Track track = tracks.computeIfAbsent(thread, unused -> new Track());
    track.charged = true;
    long cpu = sampling.probe().threadCpuTime(thread.tid());
    if (cpu >= 0 && cpu == track.asleepAtCpu) {
      extend(track, charge);
      return true;
    }
    long askedAt = System.nanoTime();
    int outcome =
        sampling.probe().sampleThread(thread.slot(), thread.serial(), sampling.channel(), null);
    if (track.silent && outcome == ProbeCalls.SIGNALLED) {
      sampling.probe().sampleJavaFrames(thread.slot(), thread.serial(), sampling.channel());
    }
    // A signalled thread takes its stack before it does anything else.
    boolean doubted = !stillTrue.getAsBoolean();
    if ((outcome != ProbeCalls.COPIED && outcome != ProbeCalls.SIGNALLED)
        || (doubted && !atMonitor)) {
      return false;
    }
    track.open.add(new Open(charge, askedAt, doubted));
    track.askedAtCpu = cpu;
    return true;
  }

  /** For time that has no stack. */
  void chargeGap(SampledThread thread, Charge charge, Gap gap) {
    Walk walk = scratch.only(new Place[] {charge.leaf, Place.of(gap)});
    sampling.collector().add(thread, walk, charge.time, charge.weight, charge.state);
  }

  void accept(PolledThread thread, SampleRecord record) {
    Track track = tracks.get(thread);
    if (track == null || record.type() != SampleRecord.STACK || track.open.isEmpty()) {
      return;
    }
    close(thread, track, true);
    // The leaf is filled in for each sample.
    track.stack = sampling.walk(record).under(Place.of(Gap.NO_ANSWER), 0);
    track.record = record.withoutStack();
    track.asleepAtCpu = record.blocked() ? record.cpuTime() : -1;
    for (Iterator<Open> all = track.open.iterator(); all.hasNext(); ) {
      Open open = all.next();
      if (open.askedAt - record.time() <= 0) {
        all.remove();
        if (!open.doubted || isAtMonitor(record)) {
          extend(track, open.charge);
        } else {
          chargeGap(thread, open.charge, Gap.WAIT_TOO_SHORT);
        }
      }
    }
  }

  /** Reads the stacks that have come, and gives up on those of threads that have run on without. */
  void beginPoll() {
    List<PolledThread> ran = new ArrayList<>();
    tracks.forEach(
        (thread, track) -> {
          if (!track.open.isEmpty()
              && sampling.probe().threadCpuTime(thread.tid()) != track.askedAtCpu) {
            ran.add(thread);
          }
        });
    sampling.drainAll();
    for (PolledThread thread : ran) {
      giveUp(thread, tracks.getOrDefault(thread, new Track()));
    }
    for (var entries = tracks.entrySet().iterator(); entries.hasNext(); ) {
      var entry = entries.next();
      Track track = entry.getValue();
      close(entry.getKey(), track, !track.charged);
      if (!track.charged && track.open.isEmpty()) {
        entries.remove();
      }
      track.charged = false;
    }
  }

  /** Gives the collector all that has been charged. */
  void flush() {
    tracks.forEach(
        (thread, track) -> {
          giveUp(thread, track);
          close(thread, track, true);
        });
  }

  /** Whether a thread that was at a monitor a moment before its sample was still there. */
  private boolean isAtMonitor(SampleRecord sample) {
    HotSpot vm = sampling.vm();
    return vm != null
        && (sample.blocked()
            ? vm.threads().state(sample) == ThreadState.BLOCKED
            : vm.threads().isBlocked(sample));
  }

  private void giveUp(PolledThread thread, Track track) {
    for (Open open : track.open) {
      chargeGap(thread, open.charge, Gap.NO_ANSWER);
      track.silent = true;
    }
    track.open.clear();
  }

  private static void extend(Track track, Charge charge) {
    for (Run run : track.runs) {
      if (run.first.state == charge.state && run.first.leaf.equals(charge.leaf)) {
        run.weight += charge.weight;
        return;
      }
    }
    Run run = new Run(charge);
    run.weight = charge.weight;
    track.runs.add(run);
  }

  private void close(PolledThread thread, Track track, boolean all) {
    SampleRecord record = track.record;
    if (record == null
        || track.runs.isEmpty()
        || !(all || System.nanoTime() - track.runs.get(0).first.time > LONGEST_SAMPLE)) {
      return;
    }
    for (Run run : track.runs) {
      track.stack[0] = run.first.leaf;
      record.restate(run.first.time, run.weight);
      sampling.collect(thread, scratch.only(track.stack), record, run.first.state);
    }
    track.runs.clear();
  }
}
