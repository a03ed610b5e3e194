package io.stackweave.internal.arch;

import java.util.function.IntToLongFunction;

/** The registers of one frame. Not all of them are known. */
public final class Registers {
  private final RegisterLayout layout;
  private final int sp;
  private final int fp;
  private final int pc;
  private final long addressBits;
  private final long[] values;
  private long known;

  public Registers(RegisterLayout layout) {
    this.layout = layout;
    sp = layout.sp();
    fp = layout.fp();
    pc = layout.pc();
    addressBits = layout.addressBits();
    values = new long[layout.count()];
  }

  public RegisterLayout layout() {
    return layout;
  }

  /** Takes all values, and a bit for each that is known. */
  public void load(IntToLongFunction source, long knownBits) {
    for (int i = 0; i < values.length; i++) {
      values[i] = source.applyAsLong(i);
    }
    known = knownBits;
  }

  public void copyFrom(Registers other) {
    System.arraycopy(other.values, 0, values, 0, values.length);
    known = other.known;
  }

  public long pc() {
    return values[pc];
  }

  public long sp() {
    return values[sp];
  }

  /** The frame pointer, or 0 if it is not known. */
  public long fp() {
    return get(fp);
  }

  /** The method that the interpreter is entering, or 0. */
  public long method() {
    return get(layout.method());
  }

  /** The interpreter's bytecode pointer, or 0. */
  public long bytecode() {
    return get(layout.bytecode());
  }

  /** A register, or 0 if it is not known. */
  public long get(int register) {
    return has(register) ? values[register] : 0;
  }

  public boolean has(int register) {
    return (known >> register & 1) != 0;
  }

  public boolean hasPc() {
    return has(pc);
  }

  /** A bit for each register that has a value. */
  public long known() {
    return known;
  }

  public void set(int register, long value) {
    values[register] = value;
    known |= 1L << register;
  }

  /** Takes a saved return address as the pc. */
  public void setPc(long address) {
    set(pc, address & addressBits);
  }

  public void setSp(long value) {
    set(sp, value);
  }

  public void setFp(long value) {
    set(fp, value);
  }

  public void forget(int register) {
    known &= ~(1L << register);
  }

  /** Moves to a caller, keeping the registers that a callee must preserve. */
  public void returnTo(long returnAddress, long callerSp) {
    values[pc] = returnAddress & addressBits;
    values[sp] = callerSp;
    known = (known & layout.preserved()) | 1L << pc | 1L << sp;
  }

  /** Moves to the caller of Java code, which preserves nothing but the frame pointer. */
  public void moveTo(long returnAddress, long callerSp, long callerFp) {
    values[pc] = returnAddress & addressBits;
    values[sp] = callerSp;
    values[fp] = callerFp;
    known = 1L << pc | 1L << sp | 1L << fp;
  }
}
