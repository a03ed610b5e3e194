package io.stackweave.internal.arch;

/** Recognises short runs of machine code. For one thread at a time. */
public interface CodePatterns {
  /** Whether a call ends exactly at an address. */
  boolean followsCall(long address);

  /** The function that a call by address names, if one ends exactly here; otherwise 0. */
  long calleeBefore(long address);

  /**
   * The return address of each call of a function within a range. Only a processor with a link
   * register needs them.
   */
  default long[] findCallsOf(long function, long start, long end) {
    return new long[0];
  }

  /** Whether the instruction at an address makes a system call. */
  boolean isSystemCall(long address);

  /** Whether a return comes within an epilogue's length. */
  boolean isNearReturn(long pc);

  /** Whether a signal handler returns to an address. */
  boolean isSignalReturn(long address);

  /** Whether a pc is at any instruction of a signal handler's return. */
  boolean isInSignalReturn(long pc);

  /** How one of the interpreter's method entries builds its frame. */
  FrameSetup findFrameSetup(long start, long end);

  /** The ranges, as pairs of addresses, in which code has dropped its frame but not yet left. */
  long[] findExits(long start, long end);

  /** Likewise, those in which fp points at a saved fp, and not at the interpreted frame itself. */
  default long[] findInnerFrames(long start, long end) {
    return new long[0];
  }
}
