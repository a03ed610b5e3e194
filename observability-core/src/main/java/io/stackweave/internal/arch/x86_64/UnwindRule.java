package io.stackweave.internal.arch.x86_64;

import io.stackweave.internal.target.SampleRecord;

/**
 * How to reach the caller from one pc: {@code cfa = base + offset}; the caller's sp is cfa, and its
 * pc is the word below. Each slot says where, from cfa, a register was saved; 0 means that it is
 * unchanged.
 */
public record UnwindRule(int base, int offset, int fpSlot, int methodSlot, int bytecodeSlot) {
  /** For a frame that JIT-compiled code or a runtime stub has finished building. */
  public static UnwindRule ofFrame(int bytes) {
    return new UnwindRule(Registers.SP, bytes, -16, 0, 0);
  }

  /**
   * Steps to the caller. Returns false, and changes nothing, if a register or the stack does not
   * reach.
   */
  public boolean apply(Registers registers, SampleRecord stack) {
    long cfa = registers.values[base] + offset;
    if (!registers.has(base) || cfa <= registers.sp() || !stack.holds(cfa - 8)) {
      return false;
    }
    restore(registers, Registers.FP, fpSlot, cfa, stack);
    restore(registers, Registers.METHOD, methodSlot, cfa, stack);
    restore(registers, Registers.BYTECODE, bytecodeSlot, cfa, stack);
    registers.returnTo(stack.word(cfa - 8), cfa);
    return true;
  }

  private static void restore(
      Registers registers, int register, int slot, long cfa, SampleRecord stack) {
    if (slot != 0 && stack.holds(cfa + slot)) {
      registers.set(register, stack.word(cfa + slot));
    } else if (slot != 0) {
      registers.forget(register);
    }
  }
}
