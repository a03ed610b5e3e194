package io.stackweave.internal.arch;

/** Tells the {@link Emulator} what a place in the code means. */
public interface Guide {
  /** Whether a jump to an address stays in this code. */
  boolean contains(long pc);

  /** The frame's size if it is known to be whole at a pc; otherwise 0. */
  default int frameBytesAt(long pc) {
    return 0;
  }

  /** Likewise, at a call to a target. */
  default int frameBytesOnCall(long target) {
    return 0;
  }

  /** Likewise, at a jump out of this code. */
  default int frameBytesOnJump(long target) {
    return 0;
  }

  /** Whether the return address is known to be on top of the stack at a pc. */
  default boolean isFramelessAt(long pc) {
    return false;
  }

  /** Whether a jump through a register leaves, as opposed to being a switch. */
  boolean leavesByRegister();

  /** Whether such a jump may itself be the return, as it is in the interpreter. */
  default boolean returnsByRegister() {
    return false;
  }

  /** Whether such a jump goes to an exception handler, which is told the pc that it unwinds to. */
  default boolean dispatchesExceptions() {
    return false;
  }

  /** Whether such a handler may be at an address, in a method whose frame is whole. */
  default boolean isHandler(long address) {
    return false;
  }

  /** Whether an address may be returned to. */
  boolean isReturnAddress(long address);
}
