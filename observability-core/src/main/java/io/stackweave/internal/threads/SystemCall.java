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
  private static final int FUTEX_COMMAND = 0x7f;
  private static final int FUTEX_WAIT = 0;
  private static final int FUTEX_WAIT_BITSET = 9;

  /** Empty outside any call. */
  public String name() {
    return architecture.systemCalls().name(number);
  }

  public boolean isFutex() {
    return name().equals("futex");
  }

  /**
   * Whether it is a futex wait with no timeout, which the kernel resumes after a handler or stop.
   */
  public boolean restartsUnseen() {
    long command = arguments[1] & FUTEX_COMMAND;
    return isFutex()
        && arguments[3] == 0
        && (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET);
  }

  /** The pc of the thread while it is about to make the call again, after a signal. */
  public long restartPc() {
    return pc - architecture.systemCalls().instructionBytes();
  }
}
