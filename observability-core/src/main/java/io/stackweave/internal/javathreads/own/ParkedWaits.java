package io.stackweave.internal.javathreads.own;

import io.stackweave.internal.definitions.properties.Waits.Kind;
import io.stackweave.internal.definitions.properties.Waits.Lock;
import io.stackweave.internal.definitions.properties.Waits.Owner;
import io.stackweave.internal.hotspot.threads.ThreadTable;
import io.stackweave.internal.hotspot.threads.VmTables;
import io.stackweave.internal.locks.LockOwner;
import io.stackweave.internal.locks.LockWait;
import io.stackweave.internal.locks.Synchronizers;
import io.stackweave.internal.locks.WaitReader;
import io.stackweave.internal.probe.OwnCalls;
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

  private final @Nullable VmTables tables;
  private final IdentityHashMap<Object, Set<Thread>> longQueues = new IdentityHashMap<>();
  private ThreadTable.@Nullable Entry self;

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
    public @Nullable Owner endedOwner() {
      Thread owner = ownerThread(key.object());
      return owner == null || owner.isAlive() || ownerThread(key.object()) != owner
          ? null
          : Owner.ended(owner.getId(), owner.getName());
    }

    @Override
    public @Nullable LockOwner ownerWithWord() {
      return ownerInMemory.apply(key.object());
    }
  }

  ParkedWaits(@Nullable VmTables tables) {
    this.tables = tables;
    // Loads what the first look would, so that it is as quick as the later ones.
    ownerInMemory(new AbstractQueuedSynchronizer() {});
  }

  /** Null unless it is one of this class's waits, and its lock has an owner. */
  static @Nullable Thread ownerOf(LockWait wait) {
    return wait instanceof Wait parked ? ownerThread(parked.key().object()) : null;
  }

  void beginPass() {
    longQueues.clear();
  }

  @Nullable LockWait of(Thread thread, boolean timed) {
    Object blocker = LockSupport.getBlocker(thread);
    if (blocker == null) {
      return null;
    }
    Object object = awaited(thread, blocker);
    Lock lock =
        new Lock(
            isLock(object) ? Kind.SYNCHRONIZER : Kind.OBJECT,
            Integer.toUnsignedLong(System.identityHashCode(object)),
            object.getClass().getName());
    return new Wait(new Identity(object), lock, timed && object == blocker, this::ownerInMemory);
  }

  boolean isAtLock(Thread thread) {
    Object blocker = LockSupport.getBlocker(thread);
    return blocker != null && isLock(awaited(thread, blocker));
  }

  /** The reader of memory gets at an object as what this thread is parked on. */
  private @Nullable LockOwner ownerInMemory(Object synchronizer) {
    if (tables == null) {
      return null;
    }
    int tid = OwnCalls.currentTid();
    if (self == null || self.ownTid() != tid) {
      self =
          tables.threads().read().stream().filter(it -> it.ownTid() == tid).findAny().orElse(null);
    }
    LockSupport.setCurrentBlocker(synchronizer);
    try {
      Synchronizers locks = new Synchronizers(tables.hotSpot(), tables.objects());
      return self == null ? null : locks.blockerOf(self).map(locks::ownerOf).orElse(null);
    } finally {
      LockSupport.setCurrentBlocker(null);
    }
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
