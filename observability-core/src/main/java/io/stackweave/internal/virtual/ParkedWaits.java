package io.stackweave.internal.virtual;

import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.definitions.Waits.Kind;
import io.stackweave.internal.definitions.Waits.Lock;
import io.stackweave.internal.hotspot.LockOwner;
import io.stackweave.internal.locks.LockWait;
import io.stackweave.internal.locks.WaitReader;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.concurrent.locks.AbstractOwnableSynchronizer;
import java.util.concurrent.locks.AbstractQueuedLongSynchronizer;
import java.util.concurrent.locks.AbstractQueuedSynchronizer;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.StampedLock;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What threads of this JVM are parked on. No code of the application runs here. */
@SuppressWarnings("ReferenceEquality") // A lock is itself, whatever its own equals says.
final class ParkedWaits {
  private static final long OWNER =
      Internals.offset(AbstractOwnableSynchronizer.class, "exclusiveOwnerThread");
  private static final long LOCK_OF_CONDITION =
      Internals.offset(AbstractQueuedSynchronizer.ConditionObject.class, "this$0");
  private static final long LOCK_OF_LONG_CONDITION =
      Internals.offset(AbstractQueuedLongSynchronizer.ConditionObject.class, "this$0");

  /** A longer queue is read once in a pass, and not for each thread. */
  private static final int SHORT_QUEUE = 64;

  private final Function<Object, @Nullable LockOwner> ownerInMemory;
  private final IdentityHashMap<Object, Set<Thread>> longQueues = new IdentityHashMap<>();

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

  private record Wait(
      @Override Identity key,
      @Override Lock lock,
      @Override boolean isTimed,
      Function<Object, @Nullable LockOwner> ownerInMemory)
      implements LockWait {
    @Override
    public @Nullable LockOwner owner() {
      Thread owner = ownerThread(key.object());
      return owner == null ? null : new LockOwner(0, owner.getId(), null);
    }

    @Override
    public @Nullable LockOwner ownerWithWord() {
      return ownerInMemory.apply(key.object());
    }
  }

  ParkedWaits(Function<Object, @Nullable LockOwner> ownerInMemory) {
    this.ownerInMemory = ownerInMemory;
  }

  /** Null unless it is one of this class's waits, and its lock has an owner. */
  static @Nullable Thread ownerOf(LockWait wait) {
    return wait instanceof Wait parked ? ownerThread(parked.key().object()) : null;
  }

  void beginPass() {
    longQueues.clear();
  }

  @Nullable LockWait of(Thread thread, ThreadState state) {
    boolean timed = state == ThreadState.TIMED_WAITING;
    Object blocker = timed || state == ThreadState.WAITING ? LockSupport.getBlocker(thread) : null;
    if (blocker == null) {
      return null;
    }
    Object object = awaited(thread, blocker);
    Lock lock =
        new Lock(
            isLock(object) ? Kind.SYNCHRONIZER : Kind.OBJECT,
            Integer.toUnsignedLong(System.identityHashCode(object)),
            object.getClass().getName());
    return new Wait(new Identity(object), lock, timed && object == blocker, ownerInMemory);
  }

  boolean isAtLock(Thread thread) {
    Object blocker = LockSupport.getBlocker(thread);
    return blocker != null && isLock(awaited(thread, blocker));
  }

  private static boolean isLock(Object object) {
    boolean ownable = object instanceof AbstractOwnableSynchronizer;
    return (ownable || object instanceof StampedLock)
        && WaitReader.isLock(
            object.getClass().getName(), ownable, () -> ownerThread(object) != null);
  }

  /** A thread that a condition has signalled sleeps on, in the queue of that condition's lock. */
  private Object awaited(Thread thread, Object blocker) {
    if (blocker instanceof AbstractQueuedSynchronizer.ConditionObject
        && Internals.reference(blocker, LOCK_OF_CONDITION)
            instanceof AbstractQueuedSynchronizer lock
        && lock.hasQueuedThreads()) {
      return isQueued(thread, lock, lock::getQueuedThreads) ? lock : blocker;
    }
    if (blocker instanceof AbstractQueuedLongSynchronizer.ConditionObject
        && Internals.reference(blocker, LOCK_OF_LONG_CONDITION)
            instanceof AbstractQueuedLongSynchronizer lock
        && lock.hasQueuedThreads()) {
      return isQueued(thread, lock, lock::getQueuedThreads) ? lock : blocker;
    }
    return blocker;
  }

  private boolean isQueued(Thread thread, Object lock, Supplier<Collection<Thread>> queue) {
    Set<Thread> queued = longQueues.get(lock);
    if (queued == null) {
      queued = Collections.newSetFromMap(new IdentityHashMap<>());
      queued.addAll(queue.get());
      if (queued.size() > SHORT_QUEUE) {
        longQueues.put(lock, queued);
      }
    }
    return queued.contains(thread);
  }

  private static @Nullable Thread ownerThread(Object lock) {
    return lock instanceof AbstractOwnableSynchronizer
        ? (Thread) Internals.reference(lock, OWNER)
        : null;
  }
}
