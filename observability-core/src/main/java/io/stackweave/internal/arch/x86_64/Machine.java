package io.stackweave.internal.arch.x86_64;

import io.stackweave.internal.target.SampleRecord;

/**
 * The registers and stack writes of an emulated path. Only whole-word moves, pushes, pops and
 * constant arithmetic are followed, which is all that code uses to find its way back. Each value
 * keeps its origin, so that a path's outcome can be stated as a rule for other samples at the same
 * pc.
 */
final class Machine {
  /**
   * Origins, besides a register's number, which means that register's first value plus a constant.
   */
  static final int LOADED = 20, COMPUTED = 21, UNKNOWN = 22;

  private static final int GENERAL = 16;
  private static final int MAX_WRITES = 512;
  private static final int SP = Registers.SP;

  final long[] values = new long[GENERAL];
  final int[] origins = new int[GENERAL];

  /** For a value that was loaded from the sample's stack, where from. */
  final long[] sources = new long[GENERAL];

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

  Machine(Writes writes) {
    this.writes = writes;
  }

  void start(Registers registers) {
    for (int i = 0; i < GENERAL; i++) {
      values[i] = registers.values[i];
      origins[i] = registers.has(i) ? i : UNKNOWN;
    }
    pc = registers.pc();
    writeCount = 0;
  }

  void copyFrom(Machine other) {
    System.arraycopy(other.values, 0, values, 0, GENERAL);
    System.arraycopy(other.origins, 0, origins, 0, GENERAL);
    System.arraycopy(other.sources, 0, sources, 0, GENERAL);
    writeCount = other.writeCount;
    pc = other.pc;
  }

  boolean knows(int register) {
    return origins[register] != UNKNOWN;
  }

  /** Applies an instruction that does not branch. */
  void execute(Instruction in, SampleRecord stack) {
    switch (in.opcode) {
      case 0x50, 0x51, 0x52, 0x53, 0x54, 0x55, 0x56, 0x57 -> push(in.register);
      case 0x58, 0x59, 0x5a, 0x5b, 0x5c, 0x5d, 0x5e, 0x5f -> pop(in.register, stack);
      case 0x68, 0x6a, 0x9c -> push(Instruction.NO_REGISTER);
      case 0x8f, 0x9d -> values[SP] += 8;
      case 0xff -> {
        if (in.extension() == 6) {
          push(in.direct ? in.base : Instruction.NO_REGISTER);
        }
      }
      case 0xc9 -> {
        copy(SP, Registers.FP, 0);
        pop(Registers.FP, stack);
      }
      case 0x89 -> store(in);
      case 0x8b, 0x8d -> load(in, stack);
      case 0x81, 0x83 -> arithmetic(in);
      case 0x01, 0x21, 0x29 -> clobberIf(in.direct, in.base);
      case 0x03, 0x23, 0x2b, 0xb8, 0xb9, 0xba, 0xbb, 0xbc, 0xbd, 0xbe, 0xbf ->
          clobberIf(true, in.register);
      default -> {}
    }
  }

  void pop(int register, SampleRecord stack) {
    read(register, SP, 0, stack);
    values[SP] += register == SP ? 0 : 8;
  }

  /** Loads a register from the stack, as this path has left it. */
  void read(int register, int base, long displacement, SampleRecord stack) {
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

  private void push(int register) {
    write(values[SP] - 8, register);
    values[SP] -= 8;
  }

  private void store(Instruction in) {
    if (in.direct && in.wide) {
      copy(in.base, in.register, 0);
    } else if (in.direct) {
      origins[in.base] = UNKNOWN;
    } else if (in.wide && (in.base == SP || in.base == Registers.FP) && knows(in.base)) {
      write(values[in.base] + in.displacement, in.register);
    }
  }

  private void load(Instruction in, SampleRecord stack) {
    if (!in.wide || in.base == Instruction.NO_REGISTER) {
      origins[in.register] = UNKNOWN;
    } else if (in.direct || in.opcode == 0x8d) {
      copy(in.register, in.base, in.displacement);
    } else {
      read(in.register, in.base, in.displacement, stack);
    }
  }

  private void arithmetic(Instruction in) {
    if (!in.direct || in.extension() == 7) {
      return;
    }
    if (in.wide && (in.extension() == 0 || in.extension() == 5)) {
      copy(in.base, in.base, in.extension() == 0 ? in.immediate : -in.immediate);
    } else if (in.wide && in.extension() == 4 && knows(in.base)) {
      values[in.base] &= in.immediate;
      origins[in.base] = COMPUTED;
    } else {
      origins[in.base] = UNKNOWN;
    }
  }

  private void clobberIf(boolean condition, int register) {
    if (condition) {
      origins[register] = UNKNOWN;
    }
  }

  private void copy(int to, int from, long plus) {
    values[to] = values[from] + plus;
    origins[to] = origins[from] == LOADED && plus != 0 ? COMPUTED : origins[from];
    sources[to] = sources[from];
  }

  private void write(long address, int register) {
    if (writeCount == MAX_WRITES) {
      origins[SP] = UNKNOWN;
      return;
    }
    boolean known = register != Instruction.NO_REGISTER;
    writes.addresses[writeCount] = address;
    writes.values[writeCount] = known ? values[register] : 0;
    writes.sources[writeCount] = known ? sources[register] : 0;
    writes.origins[writeCount++] = known ? origins[register] : UNKNOWN;
  }
}
