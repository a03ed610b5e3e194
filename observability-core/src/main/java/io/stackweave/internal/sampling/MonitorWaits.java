package io.stackweave.internal.sampling;

import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.hotspot.ContendedMonitors;
import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.hotspot.UnsupportedVmException;
import io.stackweave.internal.sampling.SeenWait.Owner;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.target.Unreadable;
import io.stackweave.internal.virtual.ThreadLocks;
import io.stackweave.internal.virtual.VirtualThreads;
import java.lang.management.LockInfo;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Finds out which monitor a blocked thread waits for, with no safepoint. */
final class MonitorWaits {
  /** What the management interface says that a carrier waits for. */
  private static final String MOUNTED = "java.lang.VirtualThread";

  /** A wait that ended, or whose object cannot be read. */
  private static final SeenWait UNKNOWN = new Wait("", "monitor", () -> false, () -> null);

  private final ThreadMXBean threads = ManagementFactory.getThreadMXBean();
  private final @Nullable HotSpot vm;
  private final UnmountedHolders unmountedHolders;
  private @Nullable ContendedMonitors monitors;

  private record Named(String className, int identityHash) {}

  private record Wait(
      Object lock, String className, BooleanSupplier stays, Supplier<@Nullable Owner> holder)
      implements SeenWait {
    @Override
    public String lockName() {
      return className.startsWith("[")
          ? TypeNames.ofSignature(className.replace('.', '/'))
          : className;
    }

    @Override
    public ThreadState state() {
      return ThreadState.BLOCKED;
    }

    @Override
    public boolean goesOn() {
      return stays.getAsBoolean();
    }

    @Override
    public boolean isAtMonitor() {
      return true;
    }

    @Override
    public @Nullable Owner owner() {
      return holder.get();
    }
  }

  MonitorWaits(@Nullable HotSpot vm, UnmountedHolders unmountedHolders) {
    this.vm = vm;
    this.unmountedHolders = unmountedHolders;
  }

  /** Loads what the first look would, so that it is as quick as the later ones. */
  void warmUp() {
    describe(Thread.currentThread());
    try {
      monitors = vm == null ? null : new ContendedMonitors(vm);
    } catch (UnsupportedVmException | Unreadable unknownLayout) {
      // The time still counts, under gaps.
    }
  }

  /** Whether a thread that was at a monitor a moment before its sample was still there. */
  boolean stayed(SampleRecord sample) {
    return monitors != null && monitors.stayed(sample);
  }

  void forgetThreads() {
    if (monitors != null) {
      monitors.forgetThreads();
    }
  }

  /** Null for a carrier, whose wait is its virtual thread's. */
  @Nullable SeenWait ofPlatform(Thread thread, int tid) {
    Named named = awaited(describe(thread));
    if (named == null) {
      // The management interface names no monitor whose owner it does not know.
      return ofBlocking(thread, tid);
    }
    if (named.className().equals(MOUNTED)) {
      return null;
    }
    long monitor = monitors == null ? 0 : monitors.awaitedBy(tid);
    return new Wait(
        named,
        named.className(),
        () -> thread.getState() == Thread.State.BLOCKED && isAt(thread, tid, named, monitor),
        () -> ownerFor(thread, tid, named, monitor));
  }

  /** For a thread, virtual or not, that blocks a kernel thread. */
  SeenWait ofBlocking(Thread thread, int tid) {
    ContendedMonitors reader = monitors;
    long monitor = reader == null ? 0 : reader.awaitedBy(tid);
    if (reader == null || monitor == 0) {
      return UNKNOWN;
    }
    return new Wait(
        monitor,
        reader.className(monitor).orElse(UNKNOWN.lockName()),
        () -> reader.awaitedBy(tid) == monitor,
        () -> reader.awaitedBy(tid) == monitor ? ownerOf(monitor, thread) : null);
  }

  /** For a virtual thread that has left its carrier, as they do from JDK 24 on. */
  SeenWait ofUnmounted(Thread thread) {
    BooleanSupplier stays = () -> thread.getState() == Thread.State.BLOCKED;
    Object lock = ThreadLocks.awaitedBy(thread);
    if (lock == null) {
      return new Wait("", UNKNOWN.lockName(), stays, () -> null);
    }
    String className = lock.getClass().getName();
    return new Wait(
        new Named(className, System.identityHashCode(lock)),
        className,
        stays,
        () ->
            ownerOf(monitors == null ? 0 : monitors.ofHeader(ThreadLocks.headerOf(lock)), thread));
  }

  private boolean isAt(Thread waiter, int tid, Named named, long monitor) {
    return (monitors != null && monitor != 0)
        ? monitors.awaitedBy(tid) == monitor
        : named.equals(awaited(describe(waiter)));
  }

  private @Nullable Owner ownerFor(Thread waiter, int tid, Named named, long monitor) {
    ThreadInfo info = describe(waiter);
    if (info != null
        && named.equals(awaited(info))
        && info.getLockOwnerId() > 0
        && info.getLockOwnerId() != waiter.getId()) {
      return new Owner(info.getLockOwnerId(), 0);
    }
    // The management interface knows no owner that is on no carrier.
    return VirtualThreads.exist() && isAt(waiter, tid, named, monitor)
        ? ownerOf(monitor, waiter)
        : null;
  }

  private @Nullable Owner ownerOf(long monitor, Thread waiter) {
    if (monitors != null && monitor != 0) {
      if (monitors.isFree(monitor)) {
        return null;
      }
      long id = monitors.ownerId(monitor);
      int tid = id == 0 ? monitors.ownerTid(monitor) : 0;
      if (id != 0 || tid != 0) {
        return new Owner(id, tid);
      }
    }
    Object lock = VirtualThreads.canBeListed() ? ThreadLocks.awaitedBy(waiter) : null;
    Thread holder = lock == null ? null : unmountedHolders.of(lock);
    return holder == null ? null : new Owner(holder.getId(), 0, holder);
  }

  /** A depth of 0 is what spares the safepoint. */
  private @Nullable ThreadInfo describe(Thread thread) {
    return threads.getThreadInfo(thread.getId(), 0);
  }

  private static @Nullable Named awaited(@Nullable ThreadInfo info) {
    LockInfo lock = info == null ? null : info.getLockInfo();
    // One that waits in another way has moved on.
    return info == null || lock == null || (isWaiting(info) && !lock.getClassName().equals(MOUNTED))
        ? null
        : new Named(lock.getClassName(), lock.getIdentityHashCode());
  }

  private static boolean isWaiting(ThreadInfo info) {
    return info.getThreadState() == Thread.State.WAITING
        || info.getThreadState() == Thread.State.TIMED_WAITING;
  }
}
