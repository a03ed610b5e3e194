package io.stackweave.internal.threads;

import io.stackweave.internal.arch.Architecture;

/**
 * The call that a thread is blocked in, as {@code /proc/self/task/TID/syscall} gives it.
 *
 * @param number -1 for a thread that is blocked outside any call, as in a page fault
 * @param arguments all six
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
public record SystemCall(
    Architecture architecture, int number, long[] arguments, long sp, long pc) {
  /** Empty outside any call. */
  public String name() {
    return architecture.systemCalls().name(number);
  }

  public boolean isFutex() {
    return name().equals("futex");
  }

  /** The pc of the thread while it is about to make the call again, after a signal. */
  public long restartPc() {
    return pc - architecture.systemCalls().instructionBytes();
  }
}
