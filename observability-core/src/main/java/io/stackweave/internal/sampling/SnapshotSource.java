package io.stackweave.internal.sampling;

import io.stackweave.CaptureOptions;
import io.stackweave.Event;
import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.aggregate.SampledThread;
import io.stackweave.internal.aggregate.ThreadFilter;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.definitions.Waits;
import io.stackweave.internal.host.Clock;
import io.stackweave.internal.host.room.HeapRoom;
import io.stackweave.internal.probe.ProbeCalls;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.threads.SystemCall;
import io.stackweave.internal.threads.WaitInspector;
import io.stackweave.internal.virtual.VirtualSnapshot;
import io.stackweave.internal.virtual.VirtualThreads;
import io.stackweave.internal.walker.Gap;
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
import org.jspecify.annotations.Nullable;

/**
 * Takes one stack from each thread. All are copied before any is walked, so that they lie close in
 * time.
 */
final class SnapshotSource implements EventSource, Receiver {
  /** A runnable thread may wait this long for a core. */
  private static final long DEADLINE = TimeUnit.SECONDS.toNanos(5);

  /** One that has run this long without answering blocks the signal, or is in a system call. */
  private static final long SILENT_AFTER_CPU = TimeUnit.MILLISECONDS.toNanos(50);

  private static final long LONGEST_CALL = TimeUnit.MILLISECONDS.toNanos(500);

  /** A sleeper that was signalled for its registers has this long, and then its copy is used. */
  private static final long REGISTERS_DEADLINE = TimeUnit.SECONDS.toNanos(1);

  private static final long SHORTEST_PAUSE = TimeUnit.MICROSECONDS.toNanos(100);
  private static final long LONGEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(20);
  private static final int INSPECTIONS = 3;

  /** For its request, and for what the JVM tells of its locks. */
  private static final int HEAP_PER_THREAD = 2048;

  private final CaptureOptions options;
  private final Sampler sampler;
  private final Unwinder unwinder;
  private final WaitInspector inspector;
  private final Clock clock;
  private final Map<Integer, SnapshotRequest> bySerial = new LinkedHashMap<>();
  private final Set<SnapshotRequest> unanswered = new LinkedHashSet<>();
  private @Nullable Channel channel;
  private @Nullable Collector collector;
  private @Nullable VirtualSnapshot virtual;
  private long deadline;
  private long pause;

  SnapshotSource(
      CaptureOptions options,
      Sampler sampler,
      Unwinder unwinder,
      WaitInspector inspector,
      Clock clock) {
    this.options = options;
    this.sampler = sampler;
    this.unwinder = unwinder;
    this.inspector = inspector;
    this.clock = clock;
  }

  @Override
  public InterruptGenerator generator() {
    return new InterruptGenerator(Event.SNAPSHOT, 0);
  }

  @Override
  public void prepare() {
    channel = sampler.allot(this);
    VirtualThreads.exist();
  }

  @Override
  public void start(Collector into) {
    collector = into;
    ThreadFilter filter = new ThreadFilter(options.threads());
    if (VirtualThreads.exist()) {
      virtual = new VirtualSnapshot(filter, into, unwinder.unmountedStacks(), unwinder.vm());
    }
    for (ThreadCatalog.Listed listed : sampler.listThreads()) {
      boolean wanted = filter.takesAll() || filter.takes(listed.thread().name());
      if (wanted || (virtual != null && VirtualThreads.mayCarry(listed.thread().name()))) {
        bySerial.put(listed.thread().serial, new SnapshotRequest(listed, wanted));
      }
    }
    HeapRoom.require(
        (long) HEAP_PER_THREAD * bySerial.size(),
        "A snapshot of " + bySerial.size() + " threads",
        "Pick fewer threads by name, or raise -Xmx.");
    unanswered.addAll(bySerial.values());
    channel().open(ProbeCalls.SNAPSHOT, 0);
    copyAndInspect();
    sampler.drainAll();
    deadline = clock.now() + DEADLINE;
  }

  /** Asks again, ever less often. In between, the walker serves the other captures. */
  @Override
  public long tick() {
    if (pause > 0) {
      sampler.drainAll();
      for (SnapshotRequest request : List.copyOf(unanswered)) {
        ask(request);
      }
      sampler.drainAll();
    }
    pause = Math.max(SHORTEST_PAUSE, Math.min(LONGEST_PAUSE, 2 * pause));
    return pause;
  }

  @Override
  public boolean complete() {
    return unanswered.isEmpty() || clock.now() - deadline >= 0;
  }

  @Override
  public void flush() {
    collector().stoppedAt(channel().flush());
  }

  @Override
  public void resume(Collector into) {
    collector = into;
  }

  @Override
  public void stop() {
    channel().close();
    for (SnapshotRequest request : List.copyOf(unanswered)) {
      giveUp(request);
    }
    if (virtual != null) {
      virtual.finish(
          bySerial.values().stream()
              .filter(request -> request.wanted)
              .map(request -> new VirtualSnapshot.Platform(request, request.java))
              .toList(),
          sampler::drainAll);
    }
    if (!collector().hasThreads()) {
      note("No thread's name matches \"" + options.threads() + "\".");
    }
    collector().stoppedAt(System.nanoTime());
  }

  @Override
  public void abandon() {
    if (channel != null) {
      channel.discard();
    }
  }

  @Override
  public void note(String note) {
    collector().note(note);
  }

  /**
   * Reads the waits right after the copies, before any walk. A thread that waits for a monitor
   * wakes now and then without getting it, so one that has moved is copied and read again.
   */
  private void copyAndInspect() {
    List<SnapshotRequest> all = List.copyOf(bySerial.values());
    List<SnapshotRequest> toCopy = all;
    for (int round = 0; round < INSPECTIONS && !toCopy.isEmpty(); round++) {
      toCopy.forEach(this::ask);
      Map<Integer, SystemCall> calls = new HashMap<>();
      List<Location> threads = new ArrayList<>(all.size());
      for (SnapshotRequest request : all) {
        threads.add(request.thread.toLocation(-1));
        if (request.sleep != null && request.sleep.call() != null) {
          calls.put(request.thread.tid, request.sleep.call());
        }
      }
      List<Location> inspected = inspector.inspect(threads, calls);
      toCopy = new ArrayList<>();
      for (int i = 0; i < all.size(); i++) {
        SnapshotRequest request = all.get(i);
        Waits waits = Waits.of(inspected.get(i));
        Sleep sleep = request.sleep;
        boolean still =
            sleep != null && sleep.cpu() == sampler.probe().threadCpuTime(request.thread.tid);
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

  private void ask(SnapshotRequest request) {
    if (!unanswered.contains(request)) {
      return;
    }
    if (request.incomplete != null) {
      if (clock.now() - request.signalledAt > REGISTERS_DEADLINE) {
        sampler.drainAll();
        giveUp(request);
      }
      return;
    }
    KnownThread thread = request.thread;
    long[] sleep = new long[Sleep.WORDS];
    int number = channel().number();
    int outcome = sampler.probe().sampleThread(thread.slot, thread.serial, number, sleep);
    if (outcome == ProbeCalls.RING_FULL) {
      sampler.drainAll();
      outcome = sampler.probe().sampleThread(thread.slot, thread.serial, number, sleep);
    }
    if (outcome == ProbeCalls.COPIED) {
      request.sleep = Sleep.of(sleep);
      request.readState();
    } else if (outcome == ProbeCalls.GONE && request.sleep == null) {
      unanswered.remove(request);
    } else if (outcome == ProbeCalls.SIGNALLED) {
      long cpu = sampler.probe().threadCpuTime(thread.tid);
      if (request.firstCpu < 0) {
        request.firstCpu = cpu;
      } else if (cpu - request.firstCpu > SILENT_AFTER_CPU) {
        askInKernel(request, cpu - request.firstCpu);
      }
    }
  }

  /** A system call that returns soon gives the native frames too. */
  private void askInKernel(SnapshotRequest request, long cpuSinceAsked) {
    KnownThread thread = request.thread;
    boolean inKernel = sampler.probe().answerIsComing(thread.slot, thread.serial) != 0;
    if (inKernel && cpuSinceAsked < LONGEST_CALL) {
      return;
    }
    if (inKernel) {
      sampler.probe().sampleInKernel(thread.slot, thread.serial, channel().number());
    }
    sampler.drainAll();
    giveUp(request);
  }

  private void giveUp(SnapshotRequest request) {
    if (!unanswered.remove(request)) {
      return;
    }
    if (request.incomplete != null) {
      collect(request, unwinder.walk(request.incomplete), request.incomplete);
    } else if (request.wanted) {
      request.cpu = sampler.probe().threadCpuTime(request.thread.tid);
      collector()
          .add(request, new Walk().only(Gap.NO_ANSWER), System.nanoTime(), 1, ThreadState.RUNNABLE);
    }
  }

  @Override
  public void accept(KnownThread thread, SampleRecord record) {
    SnapshotRequest request = bySerial.get(thread.serial);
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
    Walk walk = unwinder.walk(record);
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
  private boolean askForRegisters(SnapshotRequest request) {
    request.signalledAt = clock.now();
    return request.sleep != null
        && request.sleep.restartsUnseen()
        && sampler
                .probe()
                .signalSleeper(
                    request.thread.slot,
                    request.thread.serial,
                    channel().number(),
                    request.sleep.cpu())
            != 0;
  }

  private void collect(SnapshotRequest request, Walk walk, SampleRecord record) {
    Sleep sleep = request.sleep;
    request.cpu = sleep != null ? sleep.cpu() : sampler.probe().threadCpuTime(request.thread.tid);
    // Java's own state is finer, but was read a moment later, so it counts only for a sleeper.
    ThreadState state =
        sleep != null && request.state != ThreadState.UNKNOWN
            ? request.state
            : unwinder.state(
                request.incomplete != null && sleep != null ? request.incomplete : record);
    SampledThread mounted =
        virtual == null ? null : virtual.takeOver(request, request.wanted, walk, record, state);
    if (mounted != null || request.wanted) {
      unwinder.collect(mounted == null ? request : mounted, walk, record, state, collector());
    }
  }

  private Channel channel() {
    return Objects.requireNonNull(channel);
  }

  private Collector collector() {
    return Objects.requireNonNull(collector);
  }
}
