package io.stackweave.internal.sampling;

import io.stackweave.internal.definitions.ThreadState;
import org.jspecify.annotations.Nullable;

/** One thread's wait for a lock, as it was just seen. Its questions look again. */
interface SeenWait {
  /** Equal for the waits for one lock. */
  Object lock();

  /** The lock's class. */
  String lockName();

  ThreadState state();

  /** Whether the thread still waits for this lock. */
  boolean goesOn();

  /** Who holds the lock now; null if nobody does, or if the lock does not tell. */
  @Nullable Owner owner();

  /**
   * A thread, by one of its names.
   *
   * @param javaId 0 for a mutex's owner
   * @param tid 0 for a Java lock's owner
   */
  record Owner(long javaId, int tid) {}
}
