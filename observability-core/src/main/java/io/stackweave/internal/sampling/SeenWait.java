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

  /** Whether a stack can show by itself that this wait went on. */
  default boolean isAtMonitor() {
    return false;
  }

  /** Who holds the lock now; null if nobody does, or if the lock does not tell. */
  @Nullable Owner owner();

  /**
   * A thread, by one of its names.
   *
   * @param javaId 0 if it is known by its tid
   * @param tid 0 if it is known by Java's id
   * @param virtual the owner itself, if it is a virtual thread and the lock tells it
   */
  record Owner(long javaId, int tid, @Nullable Thread virtual) {
    Owner(long javaId, int tid) {
      this(javaId, tid, null);
    }
  }
}
