package io.stackweave.internal.threads;

import io.stackweave.internal.definitions.Waits.Kind;
import io.stackweave.internal.definitions.Waits.Lock;
import io.stackweave.internal.definitions.Waits.Owner;
import org.jspecify.annotations.Nullable;

/**
 * One thread's wait for a lock.
 *
 * @param timed whether it ends by itself
 * @param serial for a Java lock, a number that changes each time the thread begins to wait
 */
public record LockWait(Lock lock, @Nullable Owner owner, boolean timed, long serial) {
  /** Whether the other may be this very wait, after a collection has moved its lock. */
  boolean mayHaveMovedTo(LockWait other) {
    Lock moved = new Lock(lock.kind(), other.lock.id(), lock.className());
    return lock.kind() != Kind.PTHREAD_MUTEX
        && other.equals(new LockWait(moved, owner, timed, serial));
  }
}
