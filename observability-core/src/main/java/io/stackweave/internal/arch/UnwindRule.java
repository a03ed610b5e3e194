package io.stackweave.internal.arch;

/**
 * How to reach the caller from one pc: {@code cfa = base + offset}, and the caller's sp is cfa.
 * Each slot says where, from cfa, a register was saved; 0 means that it is unchanged, and for the
 * return address that it is still in the link register.
 */
public record UnwindRule(
    int base, int offset, int returnSlot, int fpSlot, int methodSlot, int bytecodeSlot) {
  /** For a frame that JIT-compiled code or a runtime stub has finished building. */
  public static UnwindRule ofFrame(RegisterLayout layout, int bytes) {
    return new UnwindRule(layout.sp(), bytes, -8, -16, 0, 0);
  }

  /** For a function that has been called, and has not run an instruction yet. */
  public static UnwindRule onEntry(RegisterLayout layout) {
    int pushed = layout.hasLink() ? 0 : Long.BYTES;
    return new UnwindRule(layout.sp(), pushed, -pushed, 0, 0, 0);
  }

  /** Whether the registers that it starts from have values. */
  public boolean isKnownIn(Registers registers) {
    return registers.has(base) && (returnSlot != 0 || registers.has(registers.layout().link()));
  }

  /** The address that the frame returns to; 0 if that is not known. */
  public long returnAddress(Registers registers, StackCopy stack) {
    RegisterLayout layout = registers.layout();
    return layout.codeAddress(
        returnSlot == 0
            ? registers.get(layout.link())
            : stack.word(registers.get(base) + offset + returnSlot));
  }

  /**
   * Steps to the caller. Returns false, and changes nothing, if a register or the stack does not
   * reach.
   */
  public boolean apply(Registers registers, StackCopy stack) {
    long cfa = registers.get(base) + offset;
    // Only a leaf that keeps its return address in a register can do without any stack.
    boolean reaches =
        returnSlot == 0
            ? cfa >= registers.sp()
            : cfa > registers.sp() && stack.holds(cfa + returnSlot);
    if (!reaches || !isKnownIn(registers)) {
      return false;
    }
    RegisterLayout layout = registers.layout();
    long returnAddress = returnAddress(registers, stack);
    restore(registers, layout.fp(), fpSlot, cfa, stack);
    restore(registers, layout.method(), methodSlot, cfa, stack);
    restore(registers, layout.bytecode(), bytecodeSlot, cfa, stack);
    registers.returnTo(returnAddress, cfa);
    return true;
  }

  private static void restore(
      Registers registers, int register, int slot, long cfa, StackCopy stack) {
    if (slot != 0 && stack.holds(cfa + slot)) {
      registers.set(register, stack.word(cfa + slot));
    } else if (slot != 0) {
      registers.forget(register);
    }
  }
}
