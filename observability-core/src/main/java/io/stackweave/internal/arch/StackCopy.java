package io.stackweave.internal.arch;

/** The words of a stack, as they were when its thread was sampled. */
public interface StackCopy {
  /** Whether the copy holds the word at an address. */
  boolean holds(long address);

  /** A word of the stack, or 0 if the copy does not hold it. */
  long word(long address);
}
