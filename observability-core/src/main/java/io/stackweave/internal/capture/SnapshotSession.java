package io.stackweave.internal.capture;

import io.stackweave.CaptureOptions;
import io.stackweave.Event;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.probe.ProbeCalls;
import io.stackweave.internal.probe.SampleRecord;
import io.stackweave.internal.threads.SystemCall;
import io.stackweave.internal.threads.WaitInspector;
import io.stackweave.internal.walker.Gap;
import io.stackweave.internal.walker.Place;
import io.stackweave.internal.walker.Walk;
import io.stackweave.internal.x86.Registers;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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

  private static final long LONGEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(20);

  private final Sampler sampler;
  private final Collector collector;
  private final Map<KnownThread, Request> unanswered = new LinkedHashMap<>();
  private final Map<KnownThread, Long> cpuTimes = new HashMap<>();
  private final Map<Integer, SystemCall> calls = new HashMap<>();

  private static final class Request {
    final @Nullable Thread java;
    ThreadState state = ThreadState.UNKNOWN;
    long firstCpu = -1;

    Request(@Nullable Thread java) {
      this.java = java;
    }
  }

  private SnapshotSession(Sampler sampler) {
    this.sampler = sampler;
    collector =
        new Collector(sampler.config.memoryBytes() / 2, true, sampler.counters, System.nanoTime());
  }

  static Function<Place.NativeNames, Recording> take(
      Sampler sampler, WaitInspector inspector, long id, CaptureOptions options) {
    sampler.activate();
    SnapshotSession session = new SnapshotSession(sampler);
    ThreadFilter filter = new ThreadFilter(options.threads());
    for (ThreadCatalog.Listed listed : sampler.catalog.refresh()) {
      if (filter.takes(listed.thread())) {
        session.unanswered.put(listed.thread(), new Request(listed.java()));
      }
    }
    if (session.unanswered.isEmpty()) {
      session.note("No thread's name matches \"" + options.threads() + "\".");
    }
    sampler.open(Channel.SNAPSHOT, session, ProbeCalls.SNAPSHOT, 0);
    try {
      session.askAll();
    } finally {
      sampler.close(Channel.SNAPSHOT);
    }
    List.copyOf(session.unanswered.keySet()).forEach(session::giveUp);
    List<Location> locations =
        session.collector.threads().stream()
            .map(thread -> thread.toLocation(session.cpuTimes.getOrDefault(thread, -1L)))
            .toList();
    return session.collector.finish(
        id,
        new InterruptGenerator(Event.SNAPSHOT, 0),
        options.reason(),
        -1,
        inspector.inspect(locations, session.calls));
  }

  private void askAll() {
    long deadline = System.nanoTime() + DEADLINE;
    for (long pause = 100_000;
        !unanswered.isEmpty() && System.nanoTime() - deadline < 0;
        pause = Math.min(LONGEST_PAUSE, 2 * pause)) {
      List.copyOf(unanswered.keySet()).forEach(this::ask);
      sampler.drain();
      if (!unanswered.isEmpty()) {
        LockSupport.parkNanos(pause);
        sampler.drain();
      }
    }
  }

  private void ask(KnownThread thread) {
    Request request = unanswered.get(thread);
    if (request == null) {
      return;
    }
    int outcome =
        ProbeCalls.sampleThread(thread.slot, thread.serial, sampler.number(Channel.SNAPSHOT));
    request.state = request.java == null ? ThreadState.UNKNOWN : stateOf(request.java);
    if (outcome == ProbeCalls.GONE) {
      unanswered.remove(thread);
    } else if (outcome == ProbeCalls.RING_FULL) {
      sampler.drain();
    } else if (outcome == ProbeCalls.SIGNALLED) {
      long cpu = ProbeCalls.threadCpuTime(thread.tid);
      if (request.firstCpu < 0) {
        request.firstCpu = cpu;
      } else if (cpu - request.firstCpu > SILENT_AFTER_CPU) {
        sampler.drain();
        giveUp(thread);
      }
    }
  }

  private void giveUp(KnownThread thread) {
    if (unanswered.remove(thread) != null) {
      cpuTimes.put(thread, ProbeCalls.threadCpuTime(thread.tid));
      collector.add(thread, new Walk().only(Gap.NO_ANSWER), null, ThreadState.RUNNABLE);
    }
  }

  @Override
  public void accept(KnownThread thread, SampleRecord record) {
    Request request = unanswered.remove(thread);
    if (request == null) {
      return;
    }
    cpuTimes.put(
        thread, record.cpuTime() >= 0 ? record.cpuTime() : ProbeCalls.threadCpuTime(thread.tid));
    if (record.systemCall() >= 0) {
      long[] arguments = new long[6];
      Arrays.setAll(arguments, record::systemCallArgument);
      calls.put(
          thread.tid,
          new SystemCall(
              record.systemCall(),
              arguments,
              record.register(Registers.SP),
              record.register(Registers.PC)));
    }
    // Java's own state is finer, but was read a moment later, so it counts only for a thread that
    // slept.
    ThreadState sampled = sampler.walkers.state(record);
    sampler.walkers.collect(
        thread,
        record,
        record.blocked() && request.state != ThreadState.UNKNOWN ? request.state : sampled,
        collector);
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
