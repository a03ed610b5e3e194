package io.stackweave.internal.sampling.snapshot;

import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.aggregate.DeferredSample;
import io.stackweave.internal.background.Clock;
import io.stackweave.internal.definitions.SpanLink;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.definitions.properties.Waits;
import io.stackweave.internal.locks.Holding;
import io.stackweave.internal.locks.LockOwner;
import io.stackweave.internal.locks.LockWait;
import io.stackweave.internal.probe.ProbeCalls;
import io.stackweave.internal.sampling.Channel;
import io.stackweave.internal.sampling.KnownThread;
import io.stackweave.internal.sampling.Sampler;
import io.stackweave.internal.sampling.Unwinder;
import io.stackweave.internal.sampling.kernel.SleepingStacks;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.threads.KernelStacks;
import io.stackweave.internal.threads.KernelWaits;
import io.stackweave.internal.threads.Sleep;
import io.stackweave.internal.threads.SystemCall;
import io.stackweave.internal.virtual.LiveWaits;
import io.stackweave.internal.virtual.TakenStack;
import io.stackweave.internal.walker.stack.Gap;
import io.stackweave.internal.walker.stack.Walk;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Asks kernel threads for one stack each. A sleeping thread is copied at once, and what it waits
 * for is read while it sleeps on. A running one is signalled, and answers when it has a core.
 */
final class StackRequests {
  /** One that has run this long without answering blocks the signal, or is in a system call. */
  private static final long SILENT_AFTER_CPU = TimeUnit.MILLISECONDS.toNanos(50);

  private static final long LONGEST_CALL = TimeUnit.MILLISECONDS.toNanos(500);

  /** A sleeper that was signalled for its registers has this long, and then its copy is used. */
  private static final long REGISTERS_DEADLINE = TimeUnit.SECONDS.toNanos(1);

  /** So many are copied at once. Each must sleep on until the waits of all have been read. */
  private static final int BATCH = 32;

  private static final int ATTEMPTS = 3;
  private static final int PAUSES = 100;
  private static final long PAUSE = TimeUnit.MILLISECONDS.toNanos(2);

  private final Sampler sampler;
  private final ProbeCalls probe;
  private final Channel channel;
  private final Unwinder unwinder;
  private final Collector collector;
  private final LiveWaits waits;
  private final KernelWaits kernel;
  private final Clock clock;
  private final @Nullable SleepingStacks kernelStacks;
  private final boolean allKernelStacks;
  private final Map<Integer, Request> unanswered = new LinkedHashMap<>();
  private int pausesLeft = PAUSES;

  private static final class Request {
    final SnapshotThread thread;
    final TakenStack.Answer answer;
    final List<Holding> holdings;
    final long since = System.nanoTime();

    /** The probe's numbers for the words that it reads with the stack. */
    final Map<Holding, Integer> watched = new HashMap<>();

    /** Of the newest copy, if the thread slept. */
    @Nullable Sleep sleep;

    /** With the next three, what was read during that sleep. */
    ThreadState state = ThreadState.UNKNOWN;

    @Nullable LockWait wait;
    Set<Holding> held = Set.of();
    @Nullable Waits inKernel;

    /** A copy that lacked a register, while the thread is asked for them all. */
    @Nullable SampleRecord incomplete;

    long signalledAt;
    long firstCpu = -1;
    int foundAwake;

    Request(SnapshotThread thread, List<Holding> holdings, TakenStack.Answer answer) {
      this.thread = thread;
      this.holdings = holdings;
      this.answer = answer;
    }
  }

  StackRequests(
      Sampler sampler,
      Channel channel,
      Unwinder unwinder,
      Collector collector,
      LiveWaits waits,
      Clock clock,
      boolean allKernelStacks) {
    this.allKernelStacks = allKernelStacks;
    kernelStacks = KernelStacks.areReadable() ? new SleepingStacks(sampler.process()) : null;
    if (allKernelStacks && kernelStacks == null) {
      collector.note(SleepingStacks.NO_RIGHT);
    }
    this.sampler = sampler;
    probe = sampler.probe();
    this.channel = channel;
    this.unwinder = unwinder;
    this.collector = collector;
    this.waits = waits;
    this.clock = clock;
    kernel = new KernelWaits(unwinder.memory(), sampler.process().files());
  }

  /**
   * The answer comes during a later {@link #collect}. There is none if the thread has ended, or has
   * been asked already.
   *
   * @param holdings the locks of which the answer is to tell whether the thread held them
   */
  void ask(SnapshotThread thread, List<Holding> holdings, TakenStack.Answer answer) {
    Request request = new Request(thread, holdings, answer);
    if (unanswered.putIfAbsent(thread.serial(), request) != null) {
      return;
    }
    for (Holding holding : holdings) {
      LockOwner.Word word = holding.word();
      if (word != null) {
        request.watched.put(
            holding,
            probe.watchWord(
                channel.number(), thread.serial(), word.address(), word.size(), word.value()));
      }
    }
    send(request);
  }

  /** As {@link #ask}, with few calls to the probe. None of them may have been asked yet. */
  void askAll(List<SnapshotThread> threads, Function<SnapshotThread, TakenStack.Answer> answers) {
    for (int first = 0; first < threads.size(); first += BATCH) {
      List<Request> batch = new ArrayList<>();
      for (SnapshotThread thread :
          threads.subList(first, Math.min(threads.size(), first + BATCH))) {
        batch.add(new Request(thread, List.of(), answers.apply(thread)));
      }
      batch.forEach(request -> unanswered.put(request.thread.serial(), request));
      sendTogether(batch).forEach(this::send);
    }
  }

  /** Walks the stacks that have come. Calls go first, since a descriptor may soon be another. */
  void collect() {
    unanswered.values().forEach(this::describeCall);
    sampler.drainAll();
  }

  void askAgain() {
    sampler.drainAll();
    if (kernelStacks != null && !unanswered.isEmpty()) {
      kernelStacks.lookForFaults(channel);
    }
    List.copyOf(unanswered.values()).forEach(this::send);
    collect();
  }

  boolean areAnswered() {
    return unanswered.isEmpty();
  }

  void giveUp() {
    List.copyOf(unanswered.values()).forEach(this::giveUp);
  }

  /** Our own signal may have woken the thread, so it gets time to find a core and sleep again. */
  @Nullable LockWait waitNow(SnapshotThread thread) {
    int tid = thread.thread.tid;
    while (true) {
      SystemCall call = sampler.process().files().systemCall(tid).orElse(null);
      LockWait wait = waits.ofKernelThread(thread.java, tid, thread.stateNow(), call);
      if (wait != null || call != null || pausesLeft-- <= 0) {
        return wait;
      }
      LockSupport.parkNanos(PAUSE);
    }
  }

  void accept(KnownThread thread, SampleRecord record) {
    Request request = unanswered.get(thread.serial);
    if (request == null || record.time() - request.since < 0) {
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
    } else if (sleep == null
        && request.thread.stateNow() == ThreadState.BLOCKED
        && ++request.foundAwake < ATTEMPTS) {
      // A monitor's waiter wakes now and then without getting it. Its wait is read while it sleeps.
      return;
    }
    Walk walk = unwinder.walk(record);
    if (walk.gap() == Gap.REGISTER_NOT_KNOWN
        && request.incomplete == null
        && askForRegisters(request)) {
      request.incomplete = SampleRecord.of(record.toBytes());
    } else {
      answer(request, walk, record);
    }
  }

  private void send(Request request) {
    KnownThread thread = request.thread.thread;
    if (!request.equals(unanswered.get(thread.serial))) {
      return;
    }
    if (request.incomplete != null) {
      if (clock.now() - request.signalledAt > REGISTERS_DEADLINE) {
        sampler.drainAll();
        giveUp(request);
      }
      return;
    }
    int outcome = ProbeCalls.COPIED;
    boolean settled = false;
    for (int attempt = 0;
        attempt < ATTEMPTS && outcome == ProbeCalls.COPIED && !settled;
        attempt++) {
      long[] sleep = new long[ProbeCalls.SLEEP_WORDS];
      outcome = probe.sampleThread(thread.slot, thread.serial, channel.number(), sleep);
      if (outcome == ProbeCalls.RING_FULL) {
        sampler.drainAll();
        outcome = probe.sampleThread(thread.slot, thread.serial, channel.number(), sleep);
      }
      settled = outcome == ProbeCalls.COPIED && readDuring(Sleep.of(sleep), request);
    }
    if (outcome == ProbeCalls.GONE && request.sleep == null) {
      close(request);
    } else if (outcome == ProbeCalls.SIGNALLED && request.sleep == null) {
      long cpu = probe.threadCpuTime(thread.tid);
      if (request.firstCpu < 0) {
        request.firstCpu = cpu;
      } else if (cpu - request.firstCpu > SILENT_AFTER_CPU) {
        takeJavaFrames(request, cpu - request.firstCpu);
      }
    }
  }

  /** Returns those that are to be asked alone: they have woken meanwhile, or found no room. */
  private List<Request> sendTogether(List<Request> batch) {
    List<ProbeCalls.Answer> copies =
        probe.sampleThreads(
            batch.stream().map(one -> new long[] {one.thread.slot(), one.thread.serial()}).toList(),
            channel.number());
    List<Request> alone = new ArrayList<>();
    List<Request> asleep = new ArrayList<>();
    for (int i = 0; i < batch.size(); i++) {
      if (copies.get(i).result() == ProbeCalls.COPIED) {
        read(Sleep.of(copies.get(i).words()), batch.get(i));
        asleep.add(batch.get(i));
      } else if (copies.get(i).result() != ProbeCalls.SIGNALLED) {
        alone.add(batch.get(i));
      }
    }
    long[] cpu = probe.threadCpuTimes(asleep.stream().mapToInt(one -> one.thread.thread.tid));
    for (int i = 0; i < cpu.length; i++) {
      if (!keepIfStill(asleep.get(i), cpu[i])) {
        alone.add(asleep.get(i));
      }
    }
    return alone;
  }

  /** Returns false if the thread has woken too soon, and a lock is at stake. */
  private boolean readDuring(Sleep sleep, Request request) {
    read(sleep, request);
    boolean atStake = !request.held.isEmpty() || (request.wait != null && request.wait.isForLock());
    return keepIfStill(request, probe.threadCpuTime(request.thread.thread.tid)) || !atStake;
  }

  private void read(Sleep sleep, Request request) {
    SnapshotThread thread = request.thread;
    request.sleep = sleep;
    request.state = thread.stateNow();
    request.wait =
        waits.ofKernelThread(thread.java, thread.thread.tid, request.state, sleep.call());
    request.held = new HashSet<>(request.holdings);
    request.held.removeIf(holding -> !holding.lasts());
    request.inKernel = null;
  }

  /** What was read of a thread goes with its copy only if it has had no CPU time since. */
  private static boolean keepIfStill(Request request, long cpu) {
    boolean still = request.sleep != null && request.sleep.cpu() == cpu;
    if (!still) {
      request.state = ThreadState.UNKNOWN;
      request.wait = null;
      request.held = Set.of();
    }
    return still;
  }

  private Waits describeCall(Request request) {
    Sleep sleep = request.sleep;
    int tid = request.thread.thread.tid;
    if (sleep == null || sleep.call() == null) {
      return Waits.NONE;
    }
    if (request.inKernel == null) {
      request.inKernel =
          kernel.describe(tid, sleep.call(), () -> probe.threadCpuTime(tid) == sleep.cpu());
    }
    return request.inKernel;
  }

  /** For one that does not answer. A system call that returns soon gives the native frames too. */
  private void takeJavaFrames(Request request, long cpuSinceAsked) {
    KnownThread thread = request.thread.thread;
    if (cpuSinceAsked >= LONGEST_CALL || probe.answerIsComing(thread.slot, thread.serial) == 0) {
      probe.sampleJavaFrames(thread.slot, thread.serial, channel.number());
      request.foundAwake = ATTEMPTS;
      sampler.drainAll();
      giveUp(request);
    }
  }

  /** The kernel tells only sp and pc, and some frames need more. A signal gives them all. */
  private boolean askForRegisters(Request request) {
    KnownThread thread = request.thread.thread;
    request.signalledAt = clock.now();
    return request.sleep != null
        && request.sleep.restartsUnseen()
        && probe.signalSleeper(thread.slot, thread.serial, channel.number(), request.sleep.cpu())
            != 0;
  }

  private void giveUp(Request request) {
    if (!request.equals(unanswered.get(request.thread.serial()))) {
      return;
    }
    if (request.incomplete != null) {
      answer(request, unwinder.walk(request.incomplete), request.incomplete);
      return;
    }
    close(request);
    Walk walk = new Walk().only(Gap.NO_ANSWER);
    DeferredSample sample =
        new DeferredSample(
            collector.stackOf(inKernel(request, walk, null)),
            System.nanoTime(),
            ThreadState.RUNNABLE,
            null,
            0);
    int tid = request.thread.thread.tid;
    long cpu = probe.threadCpuTime(tid);
    request.answer.accept(
        new TakenStack(sample, tid, cpu, () -> true, null, Waits.NONE, Set.of()), walk, null);
  }

  private void answer(Request request, Walk walk, SampleRecord record) {
    Set<Holding> heldInHandler = close(request);
    Sleep sleep = request.sleep;
    // Java's own state is finer, but was read a moment later, so it counts only for a sleeper.
    ThreadState state =
        sleep != null && request.state != ThreadState.UNKNOWN
            ? request.state
            : unwinder.state(
                request.incomplete != null && sleep != null ? request.incomplete : record);
    unwinder.noteDoubts(walk, collector);
    SpanLink span =
        record.span() == 0
            ? null
            : new SpanLink(record.traceHigh(), record.traceLow(), record.span());
    DeferredSample sample =
        new DeferredSample(
            collector.stackOf(inKernel(request, walk, record)),
            record.time(),
            state,
            span,
            record.virtualThreadId());
    int tid = request.thread.thread.tid;
    TakenStack taken =
        sleep == null
            ? new TakenStack(
                sample, tid, probe.threadCpuTime(tid), () -> false, null, Waits.NONE, heldInHandler)
            : new TakenStack(
                sample,
                tid,
                sleep.cpu(),
                () -> probe.threadCpuTime(tid) == sleep.cpu(),
                request.wait,
                describeCall(request),
                request.held);
    request.answer.accept(taken, walk, record);
  }

  /** The walk, with the kernel's frames if the thread sleeps there. */
  private Walk inKernel(Request request, Walk walk, @Nullable SampleRecord record) {
    SleepingStacks stacks = kernelStacks;
    if (stacks == null) {
      return walk;
    }
    int tid = request.thread.thread.tid;
    Sleep sleep = request.sleep;
    if (record == null) {
      return stacks.join(stacks.ofSilent(tid), walk);
    }
    if (sleep == null) {
      return stacks.join(stacks.ofFaultAt(record), walk);
    }
    return allKernelStacks || (sleep.call() != null && KernelStacks.isTelling(sleep.call()))
        ? stacks.join(stacks.ofSleeper(tid, sleep.cpu()), walk)
        : walk;
  }

  /** Returns the locks that the thread held whenever the probe took its stack while it ran. */
  private Set<Holding> close(Request request) {
    unanswered.remove(request.thread.serial());
    request.watched.values().removeIf(watch -> !probe.watchEnd(channel.number(), watch));
    return Set.copyOf(request.watched.keySet());
  }
}
