package io.stackweave.internal.definitions;

/**
 * Java's thread states. For a thread that is not Java's, RUNNABLE or WAITING as the kernel sees it.
 */
public enum ThreadState {
  UNKNOWN,
  RUNNABLE,
  BLOCKED,
  WAITING,
  TIMED_WAITING,
  /** Only in a lock profile: the thread held a lock, and the weight is the time others waited. */
  HOLDING
}
