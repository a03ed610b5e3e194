package io.stackweave.internal.target;

import io.stackweave.internal.arch.Registers;

/**
 * Steps over one native frame by the unwind tables in a target's memory. For one thread at a time:
 * set the registers, step, then read the caller's.
 */
public interface UnwindTables {
  /** How a step ended, in the probe's order. */
  enum Result {
    STEPPED,
    ROOT,
    NO_ENTRY,
    NEEDS_MEMORY,
    FAILED
  }

  /** From {@link #savedAt}: the caller's value is the callee's, or is not in memory. */
  long UNCHANGED = 0, NOT_IN_MEMORY = 1;

  /** Drops what it has read, which must be done when a library may have changed. */
  void forget();

  void setRegisters(Registers registers);

  /** Steps from the registers that were set, by a module's {@code .eh_frame_hdr}. */
  Result step(long unwindHeader, SampleRecord stack);

  long register(int number);

  long knownRegisters();

  /** Where the caller's value of a callee-saved register, or its pc, was found. */
  long savedAt(int number);

  /** The function's first address by the table, or 0. */
  long functionStart();

  long functionEnd();
}
