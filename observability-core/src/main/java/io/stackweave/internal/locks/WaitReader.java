package io.stackweave.internal.locks;

import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.definitions.properties.Waits.Kind;
import io.stackweave.internal.definitions.properties.Waits.Lock;
import io.stackweave.internal.definitions.properties.Waits.Owner;
import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.hotspot.threads.ThreadObjects;
import io.stackweave.internal.hotspot.threads.ThreadObjects.JavaObject;
import io.stackweave.internal.hotspot.threads.ThreadTable;
import io.stackweave.internal.locks.Synchronizers.Blocker;
import io.stackweave.internal.threads.SystemCall;
import io.stackweave.walker.ProcessMemory;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads what a thread waits for in the memory of its process, with no help from the JVM and no
 * safepoint. Each answer is as of the moment it is asked, and is null for no such wait.
 */
public final class WaitReader {
  private static final String UNKNOWN_CLASS = "unknown class";
  private static final String LOCKS_PACKAGE = "java.util.concurrent.locks.";

  private final PthreadMutexes mutexes;
  private final Supplier<List<ThreadTable.Entry>> threads;
  private final @Nullable Vm vm;

  /** The readers of a VM whose tables describe its locks. */
  public record Vm(
      ThreadObjects objects,
      Monitors monitors,
      Synchronizers synchronizers,
      ClassInitializers classes) {
    public static Vm of(HotSpot vm, ThreadObjects objects) {
      return new Vm(
          objects,
          new Monitors(vm, objects),
          new Synchronizers(vm, objects),
          new ClassInitializers(vm));
    }
  }

  /**
   * Without a VM it finds only pthread mutexes.
   *
   * @param maps the lines of the process's maps file that bear on modules
   * @param threads the VM's threads, which need not be read anew each time
   */
  public WaitReader(
      ProcessMemory memory,
      Supplier<List<String>> maps,
      @Nullable Vm vm,
      Supplier<List<ThreadTable.Entry>> threads) {
    this.vm = vm;
    this.threads = threads;
    mutexes = new PthreadMutexes(memory, maps);
  }

  /** Whether a thread that is parked on such an object waits for a lock, and not for a signal. */
  public static boolean isLock(String className, boolean ownable, BooleanSupplier owned) {
    // A latch and a semaphore are synchronizers too, but never have an owner.
    return className.startsWith(LOCKS_PACKAGE)
        ? ownable || className.equals(LOCKS_PACKAGE + "StampedLock")
        : ownable && owned.getAsBoolean();
  }

  /**
   * Any wait of a kernel thread.
   *
   * @param thread null for one that is not Java's
   * @param state as Java gives it
   * @param call the call that it sleeps in
   */
  public @Nullable LockWait of(
      ThreadTable.@Nullable Entry thread, ThreadState state, @Nullable SystemCall call) {
    LockWait wait = thread == null ? null : inVm(thread, state);
    if (wait == null && thread != null && vm != null && isWaiting(state)) {
      Synchronizers locks = vm.synchronizers();
      wait = parked(locks, () -> locks.blockerOf(thread), state == ThreadState.TIMED_WAITING);
    }
    return wait != null || call == null ? wait : forMutex(call);
  }

  /** A wait at a monitor, or for a class. Java calls a thread runnable while it awaits a class. */
  public @Nullable LockWait inVm(ThreadTable.Entry thread, ThreadState state) {
    if (vm == null) {
      return null;
    }
    if (state == ThreadState.RUNNABLE) {
      return vm.classes()
          .awaitedBy(thread, threads)
          .map(found -> new ClassWait(vm.classes(), found, threads))
          .orElse(null);
    }
    long monitor = vm.monitors().enteredBy(thread);
    // One that was notified is blocked, but the VM still has it as waiting on the monitor.
    return monitor != 0
        ? atMonitor(monitor, ThreadState.BLOCKED)
        : atMonitor(vm.monitors().waitedOnBy(thread), state);
  }

  /** A thread in {@code Object.wait} is not held up by the monitor's owner. */
  public @Nullable MonitorWait atMonitor(long monitor, ThreadState state) {
    if (vm == null || monitor == 0) {
      return null;
    }
    JavaObject object =
        vm.monitors().objectOf(monitor).orElse(new JavaObject(monitor, UNKNOWN_CLASS));
    Kind kind = state == ThreadState.BLOCKED ? Kind.MONITOR : Kind.OBJECT;
    return new MonitorWait(
        vm.monitors(),
        monitor,
        new Lock(kind, object.address(), object.className()),
        state == ThreadState.TIMED_WAITING,
        threads);
  }

  public static LockWait.@Nullable Movable parked(
      Synchronizers synchronizers, Supplier<Optional<Blocker>> reader, boolean timed) {
    Blocker blocker = reader.get().orElse(null);
    if (blocker == null) {
      return null;
    }
    JavaObject object = blocker.object();
    boolean isLock =
        isLock(object.className(), blocker.ownable(), () -> synchronizers.ownerOf(blocker) != null);
    return new ParkWait(
        synchronizers,
        blocker,
        new Lock(isLock ? Kind.SYNCHRONIZER : Kind.OBJECT, object.address(), object.className()),
        timed && !blocker.signalled(),
        () -> parked(synchronizers, reader, timed));
  }

  public @Nullable LockWait forMutex(SystemCall call) {
    return mutexes.awaitedIn(call);
  }

  private static boolean isWaiting(ThreadState state) {
    return state == ThreadState.WAITING || state == ThreadState.TIMED_WAITING;
  }

  /** A wait at a monitor. Unlike its object, a monitor never moves. */
  public record MonitorWait(
      Monitors monitors,
      long monitor,
      @Override Lock lock,
      @Override boolean isTimed,
      Supplier<List<ThreadTable.Entry>> threads)
      implements LockWait {
    @Override
    public Object key() {
      return monitor;
    }

    @Override
    public @Nullable LockOwner owner() {
      return monitors.ownerOf(monitor, threads);
    }
  }

  private record ClassWait(
      ClassInitializers classes,
      ClassInitializers.Initializing type,
      Supplier<List<ThreadTable.Entry>> threads)
      implements LockWait {
    @Override
    public Object key() {
      return type;
    }

    @Override
    public Lock lock() {
      return new Lock(Kind.CLASS_INIT, type.klass(), type.name());
    }

    @Override
    public boolean isTimed() {
      return false;
    }

    @Override
    public @Nullable LockOwner owner() {
      return classes.ownerOf(type.klass(), threads);
    }
  }

  private record ParkWait(
      Synchronizers synchronizers,
      Blocker blocker,
      @Override Lock lock,
      @Override boolean isTimed,
      Supplier<LockWait.@Nullable Movable> again)
      implements LockWait.Movable {
    /** After a collection, another object may have the address. */
    @Override
    public Object key() {
      return List.of(blocker.object(), blocker.collections());
    }

    @Override
    public @Nullable LockOwner owner() {
      return synchronizers.ownerOf(blocker);
    }

    @Override
    public @Nullable Owner endedOwner() {
      return synchronizers.endedOwnerOf(blocker);
    }

    @Override
    public long epoch() {
      return blocker.collections();
    }

    @Override
    public LockWait.@Nullable Movable readAgain() {
      return again.get();
    }
  }
}
