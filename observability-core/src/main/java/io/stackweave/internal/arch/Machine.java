package io.stackweave.internal.arch;

/**
 * The registers and stack writes of an emulated path. Only whole-word moves, loads, stores and
 * constant arithmetic are followed, which is all that code uses to find its way back. Each value
 * keeps its origin, so that a path's outcome can be stated as a rule for other samples at the same
 * pc.
 */
public final class Machine {
  /**
   * Origins, besides a register's number, which means that register's first value plus a constant.
   */
  static final int LOADED = 100, COMPUTED = 101, CONSTANT = 102, UNKNOWN = 103;

  private static final int MAX_WRITES = 512;

  /** Two more than the processor has, for the caller's pc and fp once code has left. */
  final int returnAddress, savedFp;

  /** One more, for the last known value of the register that tells a handler where to unwind to. */
  final int exceptionPc;

  final long[] values;
  final int[] origins;

  /** For a value that was loaded from the sample's stack, where from. */
  final long[] sources;

  private final int sp;

  /** Shared by all branches of a search: each sees the first {@link #writeCount}. */
  private final Writes writes;

  private int writeCount;
  long pc;

  static final class Writes {
    final long[] addresses = new long[MAX_WRITES];
    final long[] values = new long[MAX_WRITES];
    final int[] origins = new int[MAX_WRITES];
    final long[] sources = new long[MAX_WRITES];
  }

  Machine(RegisterLayout layout, Writes writes) {
    this.writes = writes;
    sp = layout.sp();
    returnAddress = layout.pc();
    savedFp = returnAddress + 1;
    exceptionPc = savedFp + 1;
    values = new long[exceptionPc + 1];
    origins = new int[values.length];
    sources = new long[values.length];
  }

  void start(Registers registers) {
    for (int i = 0; i < returnAddress; i++) {
      values[i] = registers.get(i);
      origins[i] = registers.has(i) ? i : UNKNOWN;
    }
    forget(exceptionPc);
    pc = registers.pc();
    writeCount = 0;
  }

  void copyFrom(Machine other) {
    System.arraycopy(other.values, 0, values, 0, values.length);
    System.arraycopy(other.origins, 0, origins, 0, values.length);
    System.arraycopy(other.sources, 0, sources, 0, values.length);
    writeCount = other.writeCount;
    pc = other.pc;
  }

  public long pc() {
    return pc;
  }

  public void goTo(long next) {
    pc = next;
  }

  public boolean knows(int register) {
    return origins[register] != UNKNOWN;
  }

  public long value(int register) {
    return values[register];
  }

  public void forget(int register) {
    origins[register] = UNKNOWN;
  }

  /** Gives a register a value that follows no rule. */
  public void compute(int register, long value) {
    values[register] = value;
    origins[register] = COMPUTED;
  }

  /** Gives a register a value that is the same for every sample. */
  public void setConstant(int register, long value) {
    values[register] = value;
    origins[register] = CONSTANT;
  }

  public boolean isConstant(int register) {
    return origins[register] == CONSTANT;
  }

  public void copy(int to, int from, long plus) {
    values[to] = values[from] + plus;
    origins[to] = origins[from] == LOADED && plus != 0 ? COMPUTED : origins[from];
    sources[to] = sources[from];
  }

  public void moveSp(long bytes) {
    values[sp] += bytes;
  }

  /** Pushes a register, or an unknown value for {@link RegisterLayout#NONE}. */
  public void push(int register) {
    write(values[sp] - 8, register);
    moveSp(-8);
  }

  public void pop(int register, StackCopy stack) {
    read(register, sp, 0, stack);
    moveSp(register == sp ? 0 : 8);
  }

  /** Loads a register from the stack, as this path has left it. */
  public void read(int register, int base, long displacement, StackCopy stack) {
    long address = values[base] + displacement;
    boolean addressKnown = knows(base);
    int write = writeCount - 1;
    while (write >= 0 && writes.addresses[write] != address) {
      write--;
    }
    values[register] = write < 0 ? stack.word(address) : writes.values[write];
    sources[register] = write < 0 ? address : writes.sources[write];
    origins[register] =
        !addressKnown
            ? UNKNOWN
            : write >= 0 ? writes.origins[write] : stack.holds(address) ? LOADED : UNKNOWN;
  }

  /** Stores a register, or an unknown value for {@link RegisterLayout#NONE}. */
  public void write(long address, int register) {
    if (writeCount == MAX_WRITES) {
      forget(sp);
      return;
    }
    boolean known = register != RegisterLayout.NONE;
    writes.addresses[writeCount] = address;
    writes.values[writeCount] = known ? values[register] : 0;
    writes.sources[writeCount] = known ? sources[register] : 0;
    writes.origins[writeCount++] = known ? origins[register] : UNKNOWN;
  }
}
