package io.stackweave.internal.outside;

import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.definitions.Waits.Kind;
import io.stackweave.internal.definitions.Waits.Lock;
import io.stackweave.internal.definitions.Waits.Owner;
import io.stackweave.internal.hotspot.OutsideVm;
import io.stackweave.internal.hotspot.ThreadObjects.Awaited;
import io.stackweave.internal.hotspot.ThreadTable;
import io.stackweave.internal.threads.Inspected;
import io.stackweave.internal.threads.LockWait;
import io.stackweave.internal.threads.SystemCall;
import io.stackweave.internal.threads.TaskFiles;
import io.stackweave.walker.ProcessMemory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Reads what the threads of one dump wait for, from the VM's monitors and the Java heap. */
final class OutsideLocks implements Inspected {
  private static final String UNKNOWN_CLASS = "unknown class";
  private static final long PAUSE_NANOS = 2_000_000;
  private static final int PAUSES_PER_DUMP = 100;

  private final OutsideJvm jvm;
  private final Map<Integer, Owner> byOwnTid = new HashMap<>();
  private final Map<Long, Owner> byJavaId = new HashMap<>();
  private final Map<Long, Owner> byAddress = new HashMap<>();
  private final Map<Long, Optional<Owner>> monitorOwners = new HashMap<>();

  private int pausesLeft = PAUSES_PER_DUMP;

  /** The waits that were read beside the stacks, until the first question has been answered. */
  private @Nullable Map<Integer, LockWait> besideStacks = new HashMap<>();

  OutsideLocks(OutsideJvm jvm) {
    this.jvm = jvm;
    for (OutsideThread thread : jvm.roster.threads()) {
      Owner owner = Owner.of(thread.toLocation());
      byOwnTid.put(jvm.access.ownTid(thread.tid), owner);
      if (thread.javaId() != 0) {
        byJavaId.put(thread.javaId(), owner);
      }
      if (thread.entry != null) {
        byOwnTid.put(thread.entry.ownTid(), owner);
        byAddress.put(thread.entry.address(), owner);
      }
    }
  }

  /**
   * Java's own state is finer than the VM's, but is read later, so it counts only for a sleeper.
   */
  ThreadState state(OutsideThread thread, Glimpse glimpse) {
    if (jvm.vm == null || thread.entry == null) {
      return glimpse.state();
    }
    if (!glimpse.sample().blocked()) {
      boolean enters =
          glimpse.monitor() != 0 && jvm.vm.hotSpot().threads().waitsToEnter(glimpse.sample());
      return enters ? ThreadState.BLOCKED : glimpse.state();
    }
    return jvm.vm
        .objects()
        .state(thread.entry)
        .filter(state -> state != ThreadState.UNKNOWN)
        .orElse(glimpse.state());
  }

  /** Null if the thread waits for no Java lock. */
  @Nullable LockWait read(OutsideThread thread, Glimpse glimpse, ThreadState state) {
    OutsideVm vm = jvm.vm;
    ThreadTable.Entry entry = thread.entry;
    if (vm == null || entry == null || state == ThreadState.RUNNABLE) {
      return null;
    }
    boolean timed = state == ThreadState.TIMED_WAITING;
    if (glimpse.monitor() != 0) {
      LockWait wait = onMonitor(vm, glimpse.monitor(), state == ThreadState.BLOCKED, timed);
      return glimpse.sample().blocked() || stillEnters(thread, glimpse, wait) ? wait : null;
    }
    Awaited blocker = vm.objects().blocker(entry).orElse(null);
    if (blocker == null) {
      return null;
    }
    boolean owned = blocker.ownerId() != 0 && blocker.ownerId() != thread.javaId();
    Lock lock =
        new Lock(owned ? Kind.SYNCHRONIZER : Kind.OBJECT, blocker.address(), blocker.className());
    return new LockWait(lock, owned ? byJavaId.get(blocker.ownerId()) : null, timed, 0);
  }

  /**
   * Whether a wait that was just read holds although its thread has run. A monitor is not freed
   * while a thread waits to enter it.
   */
  boolean stillEnters(OutsideThread thread, Glimpse glimpse, @Nullable LockWait wait) {
    return wait != null
        && wait.lock().kind() == Kind.MONITOR
        && (wait.owner() == null || wait.owner().tid() != thread.tid)
        && jvm.vm != null
        && thread.entry != null
        && jvm.vm.words().enteringNow(thread.entry) == glimpse.monitor();
  }

  void keep(OutsideThread thread, LockWait wait) {
    if (besideStacks != null) {
      besideStacks.put(thread.tid, wait);
    }
  }

  @Override
  public Map<Location, LockWait> javaWaits(List<Location> threads) {
    Map<Integer, LockWait> kept = besideStacks;
    besideStacks = null;
    monitorOwners.clear();
    Map<Location, LockWait> waits = new HashMap<>();
    for (Location thread : threads) {
      LockWait wait = kept != null ? kept.get(thread.tid()) : readAgain(thread.tid());
      if (wait != null) {
        waits.put(thread, wait);
      }
    }
    return waits;
  }

  @Override
  public ProcessMemory memory() {
    return jvm.memory();
  }

  @Override
  public TaskFiles files() {
    return jvm.access.files();
  }

  @Override
  public List<String> maps() {
    return jvm.access.maps();
  }

  /** Our own stop may have woken the thread, so it gets time to find a core and sleep again. */
  @Override
  public Optional<SystemCall> systemCall(int tid) {
    for (; pausesLeft > 0 && jvm.access.runs(tid); pausesLeft--) {
      LockSupport.parkNanos(PAUSE_NANOS);
    }
    return jvm.access.systemCall(tid);
  }

  @Override
  public Optional<Owner> thread(int ownTid) {
    return Optional.ofNullable(byOwnTid.get(ownTid));
  }

  private @Nullable LockWait readAgain(int tid) {
    OutsideThread thread = jvm.roster.byTid(tid);
    Glimpse glimpse = thread == null ? null : jvm.glimpse(thread, false);
    return thread == null || glimpse == null ? null : read(thread, glimpse, state(thread, glimpse));
  }

  /** A thread in Object.wait is not held up by the monitor's owner. */
  private LockWait onMonitor(OutsideVm vm, long monitor, boolean entering, boolean timed) {
    Awaited object = vm.objects().objectOf(monitor).orElse(new Awaited(monitor, UNKNOWN_CLASS, 0));
    Lock lock =
        new Lock(entering ? Kind.MONITOR : Kind.OBJECT, object.address(), object.className());
    return new LockWait(lock, entering ? ownerOf(vm, monitor).orElse(null) : null, timed, 0);
  }

  private Optional<Owner> ownerOf(OutsideVm vm, long monitor) {
    return monitorOwners.computeIfAbsent(
        monitor,
        unused ->
            vm.monitors()
                .find(monitor, jvm.roster.entries())
                .map(entry -> byAddress.get(entry.address())));
  }
}
