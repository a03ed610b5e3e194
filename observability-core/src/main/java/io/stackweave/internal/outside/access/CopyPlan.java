package io.stackweave.internal.outside.access;

/**
 * What to copy of a thread while it stands still.
 *
 * @param words the addresses of up to 16 words that must be read at the same moment as its stack
 * @param stackLow with {@code stackTop}, the bounds of its stack; both 0 if they are not known
 * @param allRegisters whether to stop even a sleeper, of which the kernel tells only sp and pc
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
public record CopyPlan(long[] words, long stackLow, long stackTop, boolean allRegisters) {
  /** The most that is copied of a stack: as much as a main thread has by default. */
  public static final int STACK_LIMIT = 8 << 20;

  /** How much is copied of a stack whose top is not known. */
  public static final int UNKNOWN_STACK_BYTES = 512 << 10;

  public boolean contains(long sp) {
    return sp >= stackLow && sp < stackTop;
  }
}
