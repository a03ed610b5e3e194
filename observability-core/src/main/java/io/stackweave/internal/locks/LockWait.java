package io.stackweave.internal.locks;

import io.stackweave.internal.definitions.properties.Waits.Kind;
import io.stackweave.internal.definitions.properties.Waits.Lock;
import io.stackweave.internal.definitions.properties.Waits.Owner;
import org.jspecify.annotations.Nullable;

/** One thread's wait for a lock, or on another object, as it was seen. */
public interface LockWait {
  /** Equal for the waits at one lock. */
  Object key();

  /** The lock as a result names it. */
  Lock lock();

  /** The number in that name, which may cost more to find. */
  default long id() {
    return lock().id();
  }

  /** Whether it ends by itself. */
  boolean isTimed();

  /** Who holds the lock now; null if nobody does, or the lock does not tell. */
  @Nullable LockOwner owner();

  /** The same with the word that says so, which may cost more. */
  default @Nullable LockOwner ownerWithWord() {
    return owner();
  }

  /** An owner that has ended without letting go. Only a lock in the heap outlives its owner. */
  default @Nullable Owner endedOwner() {
    return null;
  }

  /** Whether a thread can be held up in it, which one that waits for a signal cannot. */
  default boolean isForLock() {
    return lock().kind() != Kind.OBJECT;
  }

  /** A wait for some object of a class. */
  static LockWait forAny(Kind kind, String className) {
    return new ForAny(new Lock(kind, 0, className));
  }

  /** See {@link #forAny}. */
  record ForAny(@Override Lock lock) implements LockWait {
    @Override
    public Object key() {
      return lock;
    }

    @Override
    public boolean isTimed() {
      return false;
    }

    @Override
    public @Nullable LockOwner owner() {
      return null;
    }
  }

  /** A wait whose key is an address in the heap, which any collection may change. */
  interface Movable extends LockWait {
    /** How many collections had begun when it was read. */
    long epoch();

    /** What its thread is parked on now. */
    @Nullable Movable readAgain();
  }
}
