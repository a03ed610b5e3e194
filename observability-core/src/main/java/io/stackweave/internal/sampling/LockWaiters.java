package io.stackweave.internal.sampling;

import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.probe.ProbeCalls;
import io.stackweave.internal.threads.MutexOwners;
import io.stackweave.internal.virtual.ThreadLocks;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.AbstractQueuedSynchronizer;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Finds the platform threads that wait for a lock now. An idle one costs a few reads. */
final class LockWaiters {
  /** One thread's end hides another's start from the count of threads. */
  private static final long RELIST_PERIOD = TimeUnit.SECONDS.toNanos(1);

  private static final long[] NO_ROOM = {};

  private static final class Watched {
    final KnownThread thread;
    final @Nullable Thread java;
    final long[] sleep = new long[ProbeCalls.SLEEP_WORDS];

    /** It stands for as long as the thread has used this much CPU time. */
    @Nullable SeenWait monitorWait;

    long monitorWaitAtCpu;

    Watched(ThreadCatalog.Listed listed) {
      thread = listed.thread();
      java = listed.java();
    }
  }

  private final Sampler sampler;
  private final MutexOwners mutexes;
  private final MonitorWaits monitors;
  private final Map<SeenWait.Owner, KnownThread> owners = new HashMap<>();
  private final List<Watched> watched = new ArrayList<>();
  private int listedCount;
  private long listedAt;
  private boolean stale = true;

  LockWaiters(Sampler sampler, MutexOwners mutexes, MonitorWaits monitors) {
    this.monitors = monitors;
    this.sampler = sampler;
    this.mutexes = mutexes;
  }

  void prepare() {
    monitors.warmUp();
    ThreadLocks.ownerOf(new AbstractQueuedSynchronizer() {});
    forEach((thread, wait) -> {});
  }

  /** A Java thread has started. */
  void markStale() {
    stale = true;
  }

  void forEach(BiConsumer<KnownThread, SeenWait> action) {
    sampler.probe().threadsScan(0);
    if (stale
        || sampler.probe().threadsList(NO_ROOM) != listedCount
        || System.nanoTime() - listedAt > RELIST_PERIOD) {
      relist();
    }
    for (Watched one : watched) {
      SeenWait wait = waitOf(one);
      if (wait != null) {
        action.accept(one.thread, wait);
      }
    }
  }

  /** Null for a virtual thread, and for one that has ended. */
  @Nullable KnownThread find(SeenWait.Owner owner) {
    return owners.get(owner);
  }

  /** For a carrier that {@link #forEach} was not asked about. */
  @Nullable SeenWait mutexWaitOf(KnownThread carrier) {
    return MutexWait.of(sampler.probe(), carrier, new long[ProbeCalls.SLEEP_WORDS], mutexes);
  }

  private void relist() {
    Map<KnownThread, Watched> before = new HashMap<>();
    for (Watched one : watched) {
      before.put(one.thread, one);
    }
    watched.clear();
    owners.clear();
    monitors.forgetThreads();
    List<ThreadCatalog.Listed> all = sampler.listThreads();
    for (ThreadCatalog.Listed listed : all) {
      KnownThread thread = listed.thread();
      owners.put(new SeenWait.Owner(0, thread.tid), thread);
      owners.put(new SeenWait.Owner(thread.javaId, 0), thread);
      Watched known = before.get(thread);
      if (known != null && (known.java != null || listed.java() == null)) {
        watched.add(known);
      } else if (!thread.isOurs()) {
        watched.add(new Watched(listed));
      }
    }
    listedCount = all.size();
    listedAt = System.nanoTime();
    stale = false;
  }

  private @Nullable SeenWait waitOf(Watched one) {
    Thread java = one.java;
    if (java == null) {
      return MutexWait.of(sampler.probe(), one.thread, one.sleep, mutexes);
    }
    return switch (java.getState()) {
      case BLOCKED -> monitorWait(one, java);
      case WAITING -> ParkedWait.of(java, ThreadState.WAITING);
      case TIMED_WAITING -> ParkedWait.of(java, ThreadState.TIMED_WAITING);
      // Also in native code, whatever that waits for.
      case RUNNABLE -> MutexWait.of(sampler.probe(), one.thread, one.sleep, mutexes);
      case NEW, TERMINATED -> null;
    };
  }

  private @Nullable SeenWait monitorWait(Watched one, Thread java) {
    long cpu = sampler.probe().threadCpuTime(one.thread.tid);
    if (one.monitorWait == null || cpu != one.monitorWaitAtCpu) {
      one.monitorWait = monitors.ofPlatform(java, one.thread.tid);
      one.monitorWaitAtCpu = cpu;
    }
    return one.monitorWait;
  }
}
