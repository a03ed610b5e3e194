package io.stackweave.internal.outside;

import io.stackweave.internal.aggregate.DeferredSample;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.definitions.properties.Waits.Owner;
import io.stackweave.internal.locks.DumpThread;
import io.stackweave.internal.locks.Holding;
import io.stackweave.internal.locks.LockOwner;
import io.stackweave.internal.locks.LockWait;
import io.stackweave.internal.outside.access.Access;
import io.stackweave.internal.outside.access.Activity;
import io.stackweave.internal.values.frames.CopiedStack;
import io.stackweave.internal.walker.stack.Gap;
import io.stackweave.internal.walker.stack.Walk;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A thread of a dump from outside, with its stack and what was read while it stayed so. */
final class DumpedThread implements DumpThread {
  private static final int ATTEMPTS = 3;

  final OutsideThread thread;

  private final OutsideDump dump;
  private final OutsideJvm jvm;
  private @Nullable Look look;
  private @Nullable DeferredSample sample;
  private boolean hasStack;
  private Set<Holding> held = Set.of();

  /**
   * One copy of the thread.
   *
   * @param copy null if it could not be stopped
   * @param asleepAt how much it had run, if it slept
   */
  record Look(
      @Nullable ThreadSample copy,
      @Nullable Activity asleepAt,
      ThreadState state,
      @Nullable LockWait lockWait,
      long mountedId,
      Set<Holding> held) {}

  DumpedThread(OutsideThread thread, OutsideDump dump, OutsideJvm jvm) {
    this.thread = thread;
    this.dump = dump;
    this.jvm = jvm;
  }

  /** Null if the thread has ended. A wait is kept only if it lasted while it was read. */
  @Nullable Look look(boolean allRegisters, List<Holding> holdings) {
    Access access = jvm.access;
    Map<Holding, LockOwner.Word> words = new LinkedHashMap<>();
    holdings.forEach(holding -> words.computeIfAbsent(holding, Holding::word));
    for (int attempt = 1; ; attempt++) {
      Activity before = access.activity(thread.tid);
      ThreadSample copy =
          before == null ? null : jvm.sample(thread, allRegisters, List.copyOf(words.values()));
      if (before == null || copy == null) {
        return access.activity(thread.tid) == null
            ? null
            : new Look(null, null, ThreadState.RUNNABLE, null, 0, Set.of());
      }
      thread.cpuNanos = before.cpuNanos();
      Set<Holding> proved = new HashSet<>(words.keySet());
      proved.removeIf(holding -> !copy.wordsHeld().contains(words.get(holding)));
      if (copy.call() == null) {
        return ofRunning(copy, mountedId(), proved);
      }
      ThreadState state = stateAt(copy);
      LockWait wait = dump.waits.of(thread.entry, state, copy.call());
      long mounted = mountedId();
      List<Holding> lasting = holdings.stream().filter(Holding::lasts).toList();
      // A stop wakes a sleeper, if only to let it sleep again.
      if (allRegisters || access.isStopped() || before.equals(access.activity(thread.tid))) {
        return new Look(copy, before, state, wait, mounted, Set.copyOf(lasting));
      }
      if (attempt == ATTEMPTS) {
        return ofRunning(copy, 0, proved);
      }
    }
  }

  /** Of a thread that has run on. The only wait that it can be in is one to enter a monitor. */
  Look ofRunning(ThreadSample copy, long mountedId, Set<Holding> proved) {
    boolean enters =
        jvm.vm != null
            && copy.monitor() != 0
            && jvm.vm.hotSpot().threads().waitsToEnter(copy.sample());
    if (!enters) {
      return new Look(copy, null, copy.state(), null, mountedId, proved);
    }
    // A monitor is not freed while a thread waits to enter it.
    LockWait wait = dump.waits.of(thread.entry, ThreadState.BLOCKED, null);
    boolean same = wait != null && wait.key().equals(copy.monitor());
    return new Look(copy, null, ThreadState.BLOCKED, same ? wait : null, mountedId, proved);
  }

  /**
   * Walks a copy, which then stands for the thread. The kernel tells only sp and pc of a sleeper.
   */
  void keep(Look first, List<Holding> holdings) {
    Look kept = first;
    Walk walk = dump.walk(kept.copy());
    if (walk.gap() == Gap.REGISTER_NOT_KNOWN) {
      kept = Objects.requireNonNullElse(look(true, holdings), first);
      walk = dump.walk(kept.copy());
    }
    held = kept.held();
    sample = dump.record(thread, walk, kept);
    // The copy itself is not needed again, and may be large.
    look =
        new Look(null, kept.asleepAt(), kept.state(), kept.lockWait(), kept.mountedId(), Set.of());
    ThreadSample copy = kept.copy();
    hasStack = copy != null;
    dump.inspection.see(
        thread.javaId(),
        CopiedStack.of(walk, copy == null ? null : copy.sample(), this::standsStill));
  }

  /** Null if it has ended, or is left out of the dump. */
  @Nullable DeferredSample sample() {
    return sample;
  }

  @Override
  public Owner identity() {
    return Owner.of(thread.toLocation());
  }

  @Override
  public @Nullable LockWait waitInStack() {
    return look == null ? null : look.lockWait();
  }

  @Override
  public @Nullable LockWait waitNow() {
    dump.letFallAsleep(thread);
    Look now = look(false, List.of());
    return now == null ? null : now.lockWait();
  }

  @Override
  public boolean standsStill() {
    Access access = jvm.access;
    if (look == null || !hasStack || !access.isLive() || access.isStopped()) {
      return true;
    }
    return look.asleepAt() != null && look.asleepAt().equals(access.activity(thread.tid));
  }

  @Override
  public void retake(List<Holding> holdings) {
    held = Set.of();
    Look again = look(false, holdings);
    if (again != null && again.copy() != null) {
      keep(again, holdings);
    }
  }

  /** A carrier speaks only for the virtual thread that was on it. */
  @Override
  public boolean held(Holding holding) {
    long id = holding.owner().javaId();
    return held.contains(holding)
        && look != null
        && (id == 0 || thread.javaId() == 0 || id == thread.javaId() || id == look.mountedId());
  }

  /** Java's own state is finer than the VM's, but is read later, so it is for a sleeper. */
  private ThreadState stateAt(ThreadSample copy) {
    if (jvm.vm == null || thread.entry == null) {
      return copy.state();
    }
    return jvm.vm
        .objects()
        .state(thread.entry)
        .filter(state -> state != ThreadState.UNKNOWN)
        .orElse(copy.state());
  }

  private long mountedId() {
    return jvm.vm == null || thread.entry == null || thread.java == null
        ? 0
        : jvm.vm.objects().mountedId(thread.entry).filter(id -> id != thread.javaId()).orElse(0L);
  }
}
