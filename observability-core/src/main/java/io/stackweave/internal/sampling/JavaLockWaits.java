package io.stackweave.internal.sampling;

import io.stackweave.internal.definitions.ThreadState;
import java.lang.management.LockInfo;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.concurrent.locks.AbstractOwnableSynchronizer;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.StampedLock;
import org.jspecify.annotations.Nullable;

/** Finds a Java thread's wait for a monitor or a java.util.concurrent lock, with no safepoint. */
final class JavaLockWaits {
  private static final String LOCKS_PACKAGE = StampedLock.class.getPackageName();

  private final ThreadMXBean threads = ManagementFactory.getThreadMXBean();

  /** Loads what the first look would, so that it is as quick as the later ones. */
  void warmUp() {
    describe(Thread.currentThread());
  }

  /** The monitor of a thread that was just seen blocked; null if it has moved on. */
  @Nullable SeenWait forMonitor(Thread thread) {
    ThreadInfo info = describe(thread);
    LockInfo lock = info == null ? null : info.getLockInfo();
    if (info == null || lock == null || thread.getState() != Thread.State.BLOCKED) {
      return null;
    }
    return new MonitorWait(thread, new Monitor(lock.getClassName(), lock.getIdentityHashCode()));
  }

  /**
   * The lock of a parked thread. Null if it waits for something else: a condition, as an idle pool
   * does, or a latch, a semaphore or a future.
   */
  @Nullable SeenWait forParked(Thread thread, ThreadState state) {
    Object blocker = LockSupport.getBlocker(thread);
    if (!(blocker instanceof AbstractOwnableSynchronizer || blocker instanceof StampedLock)) {
      return null;
    }
    ParkedWait wait = new ParkedWait(thread, blocker, state);
    String home = blocker.getClass().getPackageName();
    if (home.equals(LOCKS_PACKAGE)) {
      return wait;
    }
    // Of other synchronizers, one that has an owner is a lock.
    return !home.equals("java.util.concurrent") && wait.owner() != null ? wait : null;
  }

  /** A depth of 0 is what spares the safepoint. */
  private @Nullable ThreadInfo describe(Thread thread) {
    return threads.getThreadInfo(thread.getId(), 0);
  }

  private SeenWait.@Nullable Owner ownerOf(Thread waiter, int identityHash) {
    ThreadInfo info = describe(waiter);
    return info != null
            && waitsFor(info, identityHash)
            && info.getLockOwnerId() > 0
            && info.getLockOwnerId() != waiter.getId()
        ? new SeenWait.Owner(info.getLockOwnerId(), 0)
        : null;
  }

  private static boolean waitsFor(ThreadInfo info, int identityHash) {
    return info.getLockInfo() != null && info.getLockInfo().getIdentityHashCode() == identityHash;
  }

  private record Monitor(String className, int identityHash) {}

  private final class MonitorWait implements SeenWait {
    private final Thread thread;
    private final Monitor monitor;

    MonitorWait(Thread thread, Monitor monitor) {
      this.thread = thread;
      this.monitor = monitor;
    }

    @Override
    public Object lock() {
      return monitor;
    }

    @Override
    public String lockName() {
      String name = monitor.className();
      return name.startsWith("[") ? TypeNames.ofSignature(name.replace('.', '/')) : name;
    }

    @Override
    public ThreadState state() {
      return ThreadState.BLOCKED;
    }

    @Override
    public boolean goesOn() {
      ThreadInfo info = thread.getState() == Thread.State.BLOCKED ? describe(thread) : null;
      return info != null && waitsFor(info, monitor.identityHash());
    }

    @Override
    public @Nullable Owner owner() {
      return ownerOf(thread, monitor.identityHash());
    }
  }

  private final class ParkedWait implements SeenWait {
    private final Thread thread;
    private final Object blocker;
    private final ThreadState state;

    ParkedWait(Thread thread, Object blocker, ThreadState state) {
      this.thread = thread;
      this.blocker = blocker;
      this.state = state;
    }

    @Override
    public Object lock() {
      return new Identity(blocker);
    }

    /** A thread parks on a private class inside the lock's. */
    @Override
    public String lockName() {
      String name = blocker.getClass().getName();
      int inner = name.startsWith(LOCKS_PACKAGE) ? name.indexOf('$') : -1;
      return inner < 0 ? name : name.substring(0, inner);
    }

    @Override
    public ThreadState state() {
      return state;
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // A lock is itself.
    public boolean goesOn() {
      return LockSupport.getBlocker(thread) == blocker;
    }

    @Override
    public @Nullable Owner owner() {
      return blocker instanceof StampedLock
          ? null
          : ownerOf(thread, System.identityHashCode(blocker));
    }
  }

  /** Keeps the application's own equals and hashCode from running on the walker's thread. */
  private record Identity(Object object) {
    @Override
    @SuppressWarnings("ReferenceEquality")
    public boolean equals(@Nullable Object other) {
      return other instanceof Identity that && object == that.object;
    }

    @Override
    public int hashCode() {
      return System.identityHashCode(object);
    }
  }
}
