package io.stackweave.internal.arch;

/** A processor's part in running ahead: what one instruction does. For one thread at a time. */
public interface InstructionSet {
  /** Where control goes after an instruction. */
  enum Flow {
    NEXT,
    /** To the next instruction or to the target. */
    BRANCH,
    JUMP,
    /** To the target, which is 0 if the instruction does not name it, and then back. */
    CALL,
    RETURN,
    /** Through a register. */
    JUMP_BY_REGISTER,
    /** Through a pointer at a fixed place, as a library's import stub does. */
    JUMP_BY_IMPORT,
    /** Nowhere: it traps, or is not valid. */
    STOP
  }

  /** Applies the instruction at the machine's pc, and moves the pc past it. */
  Flow execute(Machine machine, StackCopy stack);

  /** Of the last branch, jump or call. */
  long target();

  /** The register that the last instruction jumped through, or {@link RegisterLayout#NONE}. */
  int jumpRegister();

  /** The register in which HotSpot tells an exception handler the pc that it unwinds to. */
  int exceptionPcRegister();
}
