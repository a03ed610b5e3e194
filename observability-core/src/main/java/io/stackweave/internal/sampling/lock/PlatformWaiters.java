package io.stackweave.internal.sampling.lock;

import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.javathreads.JavaThread;
import io.stackweave.internal.locks.LockOwner;
import io.stackweave.internal.locks.LockWait;
import io.stackweave.internal.probe.ProbeCalls;
import io.stackweave.internal.threads.Sleep;
import io.stackweave.internal.threads.SystemCall;
import io.stackweave.internal.virtual.LiveWaits;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Finds the platform threads that wait for a lock now. An idle one costs a few reads. */
final class PlatformWaiters {
  /** Also to see new names. */
  private static final long RELIST_PERIOD = TimeUnit.SECONDS.toNanos(1);

  /** A thread that has just started may yet turn out to be Java's. */
  private static final long STARTING = TimeUnit.MILLISECONDS.toNanos(50);

  private static final class Watched {
    final PolledThread thread;
    final @Nullable JavaThread java;
    final long since = System.nanoTime();
    final long[] sleep = new long[ProbeCalls.SLEEP_WORDS];

    /** Its wait at a monitor. It stands for as long as the thread has used this much CPU time. */
    @Nullable SeenWait monitorWait;

    long monitorWaitAtCpu;

    /** Likewise its wait for a class, which is dear to look for. */
    @Nullable SeenWait classWait;

    long classWaitAtCpu;

    Watched(LockSampling.Listed listed) {
      thread = listed.thread();
      java = listed.java();
    }
  }

  private final LockSampling sampling;
  private final LiveWaits waits;
  private final Map<Integer, PolledThread> byTid = new HashMap<>();
  private final Map<Long, PolledThread> byJavaId = new HashMap<>();
  private Map<PolledThread, Watched> watched = new LinkedHashMap<>();
  private int listedUpTo;
  private long listedAt;
  private boolean stale = true;

  PlatformWaiters(LockSampling sampling, LiveWaits waits) {
    this.sampling = sampling;
    this.waits = waits;
  }

  void prepare() {
    waits.prepare();
    forEach((thread, wait) -> {});
  }

  void forEach(BiConsumer<PolledThread, SeenWait> action) {
    int newest = sampling.probe().threadsScan(0);
    if (stale || newest != listedUpTo || System.nanoTime() - listedAt > RELIST_PERIOD) {
      listedUpTo = newest;
      relist();
    }
    for (Watched one : watched.values()) {
      SeenWait wait = waitOf(one);
      if (wait != null) {
        action.accept(one.thread, wait);
      }
    }
  }

  /** Null for a virtual thread, and for one that has ended. */
  @Nullable PolledThread find(LockOwner owner) {
    return owner.javaId() != 0 ? byJavaId.get(owner.javaId()) : byTid.get(owner.ownTid());
  }

  /** Null if the virtual thread is on none. */
  @Nullable PolledThread carrierOf(JavaThread virtual) {
    long carrier = virtual.carrierId();
    return carrier == 0 ? null : byJavaId.get(carrier);
  }

  /** The wait of one thread, as {@link #forEach} gives it. */
  @Nullable SeenWait waitOf(PolledThread thread) {
    Watched one = watched.get(thread);
    return one == null ? null : waitOf(one);
  }

  /** A wait of a thread of either kind for a lock of {@code java.util.concurrent}. */
  @Nullable SeenWait parked(JavaThread thread, ThreadState state) {
    return thread.isParkedAtLock() ? SeenWait.by(() -> thread.parked(state), state) : null;
  }

  private void relist() {
    Map<PolledThread, Watched> before = watched;
    watched = new LinkedHashMap<>();
    stale = false;
    byTid.clear();
    byJavaId.clear();
    List<LockSampling.Listed> all = sampling.listThreads();
    waits.forgetThreads();
    for (LockSampling.Listed listed : all) {
      PolledThread thread = listed.thread();
      byTid.put(thread.tid(), thread);
      byJavaId.put(thread.javaId(), thread);
      Watched known = before.get(thread);
      if (known != null && (known.java != null || listed.java() == null)) {
        watched.put(thread, known);
      } else if (!thread.isOurs()) {
        watched.put(thread, new Watched(listed));
      }
      Watched one = watched.get(thread);
      stale |= one != null && one.java == null && System.nanoTime() - one.since < STARTING;
    }
    listedAt = System.nanoTime();
  }

  private @Nullable SeenWait waitOf(Watched one) {
    JavaThread java = one.java;
    if (java == null) {
      return mutexWait(one);
    }
    return switch (java.state()) {
      case BLOCKED -> monitorWait(one, java);
      case WAITING -> parked(java, ThreadState.WAITING);
      case TIMED_WAITING -> parked(java, ThreadState.TIMED_WAITING);
      // Also in native code, whatever that waits for, and while it waits for a class.
      case RUNNABLE -> runnableWait(one);
      default -> null;
    };
  }

  private SeenWait monitorWait(Watched one, JavaThread java) {
    int tid = one.thread.tid();
    long cpu = sampling.probe().threadCpuTime(tid);
    if (one.monitorWait == null || cpu != one.monitorWaitAtCpu) {
      LockWait wait = waits.inVm(java, tid, ThreadState.BLOCKED);
      if (wait == null) {
        return SeenWait.atSomeMonitor(java);
      }
      one.monitorWait =
          new SeenWait(
              wait,
              ThreadState.BLOCKED,
              () -> java.state() == ThreadState.BLOCKED && waits.isAtMonitor(tid, wait));
      one.monitorWaitAtCpu = cpu;
    }
    return one.monitorWait;
  }

  private @Nullable SeenWait runnableWait(Watched one) {
    SeenWait atMutex = mutexWait(one);
    Sleep sleep = Sleep.of(one.sleep);
    if (atMutex != null || sleep.call() == null) {
      return atMutex;
    }
    if (sleep.cpu() != one.classWaitAtCpu) {
      one.classWait =
          SeenWait.by(
              () -> waits.inVm(one.java, one.thread.tid(), ThreadState.RUNNABLE),
              ThreadState.BLOCKED);
      one.classWaitAtCpu = sleep.cpu();
    }
    return one.classWait;
  }

  /** It shows as a sleep on the mutex's futex. */
  private @Nullable SeenWait mutexWait(Watched one) {
    SystemCall call = futexCall(one);
    LockWait wait = call == null ? null : waits.forMutex(call);
    if (call == null || wait == null) {
      return null;
    }
    return new SeenWait(
        wait,
        ThreadState.BLOCKED,
        () -> {
          SystemCall now = futexCall(one);
          return now != null && now.arguments()[0] == call.arguments()[0];
        });
  }

  private @Nullable SystemCall futexCall(Watched one) {
    return sampling.probe().futexSleep(one.thread.slot(), one.thread.serial(), one.sleep) == 0
        ? null
        : Sleep.of(one.sleep).call();
  }
}
