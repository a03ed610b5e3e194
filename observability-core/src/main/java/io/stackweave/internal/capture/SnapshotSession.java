package io.stackweave.internal.capture;

import io.stackweave.CaptureOptions;
import io.stackweave.Event;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.definitions.Waits;
import io.stackweave.internal.probe.ProbeCalls;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.threads.SystemCall;
import io.stackweave.internal.threads.WaitInspector;
import io.stackweave.internal.walker.Gap;
import io.stackweave.internal.walker.Place;
import io.stackweave.internal.walker.Walk;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Takes one stack from each thread. All are copied before any is walked, so that they lie close in
 * time.
 */
final class SnapshotSession implements Session {
  /** A runnable thread may wait this long for a core. */
  private static final long DEADLINE = TimeUnit.SECONDS.toNanos(5);

  /** One that has run this long without answering blocks the signal. */
  private static final long SILENT_AFTER_CPU = TimeUnit.MILLISECONDS.toNanos(50);

  /** A sleeper that was signalled for its registers has this long, and then its copy is used. */
  private static final long REGISTERS_DEADLINE = TimeUnit.SECONDS.toNanos(1);

  private static final long LONGEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(20);
  private static final int INSPECTIONS = 3;

  private final Sampler sampler;
  private final Collector collector;
  private final Map<Integer, Request> bySerial = new LinkedHashMap<>();
  private final Set<Request> unanswered = new LinkedHashSet<>();

  private static final class Request {
    final KnownThread thread;
    final @Nullable Thread java;
    ThreadState state = ThreadState.UNKNOWN;
    long firstCpu = -1;
    long cpu = -1;

    /** Of the newest copy, if the thread slept. */
    @Nullable Sleep sleep;

    /**
     * What it waited for, and in which sleep; in none if it had moved by the time that was read.
     */
    @Nullable Waits waits;

    @Nullable Sleep waitsIn;

    /** A copy that lacked a register, while the thread is asked for them all. */
    @Nullable SampleRecord incomplete;

    long signalledAt;

    Request(ThreadCatalog.Listed listed) {
      thread = listed.thread();
      java = listed.java();
    }

    /** A wait is shown only beside the stack that waited. The locks that it holds always are. */
    Location toLocation() {
      Location location = thread.toLocation(cpu);
      if (waits == null) {
        return location;
      }
      boolean current = waitsIn != null && waitsIn.equals(sleep);
      return location.withProperties(
          (current ? waits : new Waits(null, null, waits.held(), false, "", "", ""))
              .toProperties());
    }
  }

  private SnapshotSession(Sampler sampler) {
    this.sampler = sampler;
    collector =
        new Collector(sampler.config.memoryBytes() / 2, sampler.counters, System.nanoTime());
  }

  static Function<Place.NativeNames, Recording> take(
      Sampler sampler, WaitInspector inspector, long id, CaptureOptions options) {
    sampler.activate();
    SnapshotSession session = new SnapshotSession(sampler);
    ThreadFilter filter = new ThreadFilter(options.threads());
    for (ThreadCatalog.Listed listed : sampler.catalog.refresh()) {
      if (filter.takes(listed.thread())) {
        session.bySerial.put(listed.thread().serial, new Request(listed));
      }
    }
    session.unanswered.addAll(session.bySerial.values());
    if (session.unanswered.isEmpty()) {
      session.note("No thread's name matches \"" + options.threads() + "\".");
    }
    sampler.open(Channel.SNAPSHOT, session, ProbeCalls.SNAPSHOT, 0);
    try {
      session.copyAndInspect(inspector);
      session.awaitAnswers();
    } finally {
      sampler.close(Channel.SNAPSHOT);
    }
    List.copyOf(session.unanswered).forEach(session::giveUp);
    return session.collector.finish(
        id,
        new InterruptGenerator(Event.SNAPSHOT, 0),
        options.reason(),
        -1,
        session.collector.threads().stream()
            .map(thread -> Objects.requireNonNull(session.bySerial.get(thread.serial)).toLocation())
            .toList());
  }

  /**
   * Reads the waits right after the copies, before any walk. A thread that waits for a monitor
   * wakes now and then without getting it, so one that has moved is copied and read again.
   */
  private void copyAndInspect(WaitInspector inspector) {
    List<Request> all = List.copyOf(bySerial.values());
    List<Request> toCopy = all;
    for (int round = 0; round < INSPECTIONS && !toCopy.isEmpty(); round++) {
      toCopy.forEach(this::ask);
      Map<Integer, SystemCall> calls = new HashMap<>();
      for (Request request : all) {
        if (request.sleep != null && request.sleep.call() != null) {
          calls.put(request.thread.tid, request.sleep.call());
        }
      }
      List<Location> inspected =
          inspector.inspect(
              all.stream().map(request -> request.thread.toLocation(-1)).toList(), calls);
      toCopy = new ArrayList<>();
      for (int i = 0; i < all.size(); i++) {
        Request request = all.get(i);
        Waits waits = Waits.of(inspected.get(i));
        Sleep sleep = request.sleep;
        boolean still =
            sleep != null && sleep.cpu() == ProbeCalls.threadCpuTime(request.thread.tid);
        if (still || request.waitsIn == null) {
          request.waits = waits;
          request.waitsIn = still ? sleep : null;
        }
        if (request.waitsIn == null
            && waits.awaited() != null
            && (waits.deadlocked() || waits.awaited().kind() == Waits.Kind.MONITOR)) {
          toCopy.add(request);
        }
      }
    }
  }

  private void awaitAnswers() {
    sampler.drainAll();
    long deadline = System.nanoTime() + DEADLINE;
    for (long pause = 100_000;
        !unanswered.isEmpty() && System.nanoTime() - deadline < 0;
        pause = Math.min(LONGEST_PAUSE, 2 * pause)) {
      LockSupport.parkNanos(pause);
      sampler.drainAll();
      List.copyOf(unanswered).forEach(this::ask);
      sampler.drainAll();
    }
  }

  private void ask(Request request) {
    if (!unanswered.contains(request)) {
      return;
    }
    if (request.incomplete != null) {
      if (System.nanoTime() - request.signalledAt > REGISTERS_DEADLINE) {
        sampler.drainAll();
        giveUp(request);
      }
      return;
    }
    KnownThread thread = request.thread;
    long[] sleep = new long[Sleep.WORDS];
    int channel = sampler.number(Channel.SNAPSHOT);
    int outcome = ProbeCalls.sampleThread(thread.slot, thread.serial, channel, sleep);
    if (outcome == ProbeCalls.RING_FULL) {
      sampler.drainAll();
      outcome = ProbeCalls.sampleThread(thread.slot, thread.serial, channel, sleep);
    }
    if (outcome == ProbeCalls.COPIED) {
      request.sleep = Sleep.of(sleep);
      request.state = request.java == null ? ThreadState.UNKNOWN : stateOf(request.java);
    } else if (outcome == ProbeCalls.GONE && request.sleep == null) {
      unanswered.remove(request);
    } else if (outcome == ProbeCalls.SIGNALLED) {
      long cpu = ProbeCalls.threadCpuTime(thread.tid);
      if (request.firstCpu < 0) {
        request.firstCpu = cpu;
      } else if (cpu - request.firstCpu > SILENT_AFTER_CPU) {
        sampler.drainAll();
        giveUp(request);
      }
    }
  }

  private void giveUp(Request request) {
    if (!unanswered.remove(request)) {
      return;
    }
    if (request.incomplete != null) {
      collect(request, sampler.walkers.walk(request.incomplete), request.incomplete);
    } else {
      request.cpu = ProbeCalls.threadCpuTime(request.thread.tid);
      collector.add(request.thread, new Walk().only(Gap.NO_ANSWER), null, ThreadState.RUNNABLE);
    }
  }

  @Override
  public void accept(KnownThread thread, SampleRecord record) {
    Request request = bySerial.get(thread.serial);
    if (request == null || !unanswered.contains(request)) {
      return;
    }
    Sleep sleep = request.sleep;
    if (request.incomplete != null) {
      if (sleep != null && !sleep.isWhere(record)) {
        request.sleep = null;
      }
    } else if (sleep != null && sleep.cpu() != record.cpuTime()) {
      // A newer copy follows.
      return;
    }
    Walk walk = sampler.walkers.walk(record);
    if (walk.gap() == Gap.REGISTER_NOT_KNOWN
        && request.incomplete == null
        && askForRegisters(request)) {
      request.incomplete = SampleRecord.of(record.toBytes());
    } else {
      unanswered.remove(request);
      collect(request, walk, record);
    }
  }

  /** The kernel tells only sp and pc, and some frames need more. A signal gives them all. */
  private boolean askForRegisters(Request request) {
    request.signalledAt = System.nanoTime();
    return request.sleep != null
        && request.sleep.restartsUnseen()
        && ProbeCalls.signalSleeper(
                request.thread.slot,
                request.thread.serial,
                sampler.number(Channel.SNAPSHOT),
                request.sleep.cpu())
            != 0;
  }

  private void collect(Request request, Walk walk, SampleRecord record) {
    Sleep sleep = request.sleep;
    request.cpu = sleep != null ? sleep.cpu() : ProbeCalls.threadCpuTime(request.thread.tid);
    // Java's own state is finer, but was read a moment later, so it counts only for a sleeper.
    ThreadState state =
        sleep != null && request.state != ThreadState.UNKNOWN
            ? request.state
            : sampler.walkers.state(
                request.incomplete != null && sleep != null ? request.incomplete : record);
    sampler.walkers.collect(request.thread, walk, record, state, collector);
  }

  private static ThreadState stateOf(Thread thread) {
    return switch (thread.getState()) {
      case RUNNABLE -> ThreadState.RUNNABLE;
      case BLOCKED -> ThreadState.BLOCKED;
      case WAITING -> ThreadState.WAITING;
      case TIMED_WAITING -> ThreadState.TIMED_WAITING;
      case NEW, TERMINATED -> ThreadState.UNKNOWN;
    };
  }

  @Override
  public long tick(long now) {
    return now;
  }

  @Override
  public void note(String note) {
    collector.note(note);
  }

  @Override
  public void end() {}
}
