package io.stackweave.internal.arch.x86_64;

import io.stackweave.internal.target.SampleRecord;

/** The registers of one frame, numbered as instructions encode them. Not all of them are known. */
public final class Registers {
  public static final int SP = 4;
  public static final int FP = 5;
  public static final int PC = 16;
  public static final int COUNT = 17;

  /** Holds the method as the interpreter enters it. */
  public static final int METHOD = 3;

  /** Holds the bytecode pointer in the interpreter, and the caller's sp on the way there. */
  public static final int BYTECODE = 13;

  /** The callee-saved registers that a walk follows. */
  private static final int FOLLOWED = 1 << FP | 1 << METHOD | 1 << BYTECODE;

  final long[] values = new long[COUNT];
  int known;

  public void load(SampleRecord sample) {
    for (int i = 0; i < COUNT; i++) {
      values[i] = sample.register(i);
    }
    known = sample.knownRegisters();
  }

  public void copyFrom(Registers other) {
    System.arraycopy(other.values, 0, values, 0, COUNT);
    known = other.known;
  }

  public long pc() {
    return values[PC];
  }

  public long sp() {
    return values[SP];
  }

  /** The frame pointer, or 0 if it is not known. */
  public long fp() {
    return get(FP);
  }

  /** A register, or 0 if it is not known. */
  public long get(int register) {
    return has(register) ? values[register] : 0;
  }

  public boolean has(int register) {
    return (known >> register & 1) != 0;
  }

  public void set(int register, long value) {
    values[register] = value;
    known |= 1 << register;
  }

  void forget(int register) {
    known &= ~(1 << register);
  }

  /** Moves to a caller, keeping the registers that a callee must preserve. */
  public void returnTo(long pc, long sp) {
    values[PC] = pc;
    values[SP] = sp;
    known = (known & FOLLOWED) | 1 << PC | 1 << SP;
  }

  /** Moves to the caller of Java code, which preserves nothing but the frame pointer. */
  public void moveTo(long pc, long sp, long fp) {
    values[PC] = pc;
    values[SP] = sp;
    values[FP] = fp;
    known = 1 << PC | 1 << SP | 1 << FP;
  }
}
