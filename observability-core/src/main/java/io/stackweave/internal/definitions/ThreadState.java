package io.stackweave.internal.definitions;

/**
 * Java's thread states. For a thread that is not Java's, RUNNABLE or WAITING as the kernel sees it.
 */
public enum ThreadState {
  UNKNOWN,
  RUNNABLE,
  BLOCKED,
  WAITING,
  TIMED_WAITING
}
