package io.stackweave.internal.sampling;

import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.virtual.ThreadLocks;
import io.stackweave.internal.virtual.VirtualThreads;
import java.util.concurrent.locks.AbstractOwnableSynchronizer;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.StampedLock;
import org.jspecify.annotations.Nullable;

/** A thread's wait for a java.util.concurrent lock. */
@SuppressWarnings("ReferenceEquality") // A lock is itself, and its own equals must not run here.
final class ParkedWait implements SeenWait {
  private static final String LOCKS_PACKAGE = StampedLock.class.getPackageName();

  private final Thread thread;
  private final Object blocker;
  private final ThreadState state;

  private record Identity(Object object) {
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Identity that && object == that.object;
    }

    @Override
    public int hashCode() {
      return System.identityHashCode(object);
    }
  }

  private ParkedWait(Thread thread, Object blocker, ThreadState state) {
    this.thread = thread;
    this.blocker = blocker;
    this.state = state;
  }

  /**
   * Null if the thread waits for something else: a condition, as an idle pool does, or a latch, a
   * semaphore or a future.
   */
  static @Nullable ParkedWait of(Thread thread, ThreadState state) {
    Object blocker = LockSupport.getBlocker(thread);
    if (!(blocker instanceof AbstractOwnableSynchronizer || blocker instanceof StampedLock)) {
      return null;
    }
    // Of other synchronizers, one that has an owner is a lock.
    return blocker.getClass().getPackageName().equals(LOCKS_PACKAGE)
            || ThreadLocks.ownerOf(blocker) != null
        ? new ParkedWait(thread, blocker, state)
        : null;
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
  public boolean goesOn() {
    return LockSupport.getBlocker(thread) == blocker;
  }

  @Override
  public @Nullable Owner owner() {
    Thread owner = ThreadLocks.ownerOf(blocker);
    return owner == null
        ? null
        : new Owner(owner.getId(), 0, VirtualThreads.isVirtual(owner) ? owner : null);
  }
}
