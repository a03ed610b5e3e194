package io.stackweave.internal.arch.aarch64;

import static io.stackweave.internal.arch.aarch64.Instruction.SP_OR_ZERO;
import static io.stackweave.internal.arch.aarch64.Instruction.bit;
import static io.stackweave.internal.arch.aarch64.Instruction.bits;
import static io.stackweave.internal.arch.aarch64.Instruction.isWide;
import static io.stackweave.internal.arch.aarch64.Instruction.rd;
import static io.stackweave.internal.arch.aarch64.Instruction.rm;
import static io.stackweave.internal.arch.aarch64.Instruction.rn;

import io.stackweave.internal.arch.Machine;

/** What instructions that compute do to the general registers. */
final class Arithmetic {
  private static final int SETS_FLAGS = 29, SUBTRACTS = 30;

  private Arithmetic() {}

  static void withConstant(int in, long pc, Machine machine) {
    switch (bits(in, 23, 3)) {
      case 0b000, 0b001 -> setUnlessZero(rd(in), Instruction.pcRelative(in, pc), machine);
      case 0b010 -> addConstant(in, machine);
      case 0b011 -> machine.forget(rd(in));
      case 0b100 -> logical(in, machine);
      case 0b101 -> moveWide(in, machine);
      default -> clobber(rd(in), machine);
    }
  }

  static void withRegisters(int in, Machine machine) {
    boolean comparesIf = bits(in, 21, 8) == 0b11010010;
    boolean signsOrStrips = (in & 0xffff8000) == 0xdac10000;
    boolean moves = (in & 0xffe0ffe0) == 0xaa0003e0;
    if (moves && rd(in) != SP_OR_ZERO && rm(in) != SP_OR_ZERO) {
      machine.copy(rd(in), rm(in), 0);
    } else if (bits(in, 21, 8) == 0b01011001 && !bit(in, SETS_FLAGS)) {
      addExtended(in, machine);
    } else if (!comparesIf && !signsOrStrips) {
      clobber(rd(in), machine);
    }
  }

  /** A few of the vector and floating-point instructions write a general register. */
  static void withVectors(int in, Machine machine) {
    boolean converts =
        (in & 0x7f20fc00) == 0x1e200000 && (bits(in, 16, 3) & 6) != 2 && bits(in, 16, 3) != 7;
    boolean convertsFixed = (in & 0x7f3e0000) == 0x1e180000;
    boolean extractsLane = (in & 0xbfe0ec00) == 0x0e002c00;
    boolean countsLanes = (in & 0xff20f000) == 0x0420e000 || (in & 0xfffff800) == 0x04bf5000;
    if ((in & 0xffa0f800) == 0x04205000) {
      // It adds a multiple of the vector length, which only the processor knows.
      machine.forget(rd(in));
    } else if (converts || convertsFixed || extractsLane || countsLanes) {
      clobber(rd(in), machine);
    }
  }

  /** For an instruction in which register 31 is zero. */
  static void clobber(int register, Machine machine) {
    if (register != SP_OR_ZERO) {
      machine.forget(register);
    }
  }

  /** Adds a register, or its negative, to another. */
  static void add(int to, int from, int addend, long factor, Machine machine) {
    long amount = factor * machine.value(addend);
    if (machine.isConstant(addend)) {
      machine.copy(to, from, amount);
    } else if (machine.knows(addend) && machine.knows(from)) {
      machine.compute(to, machine.value(from) + amount);
    } else {
      machine.forget(to);
    }
  }

  private static void addConstant(int in, Machine machine) {
    long amount = (long) bits(in, 10, 12) << (12 * bits(in, 22, 1));
    if (bit(in, SETS_FLAGS)) {
      clobber(rd(in), machine);
    } else if (isWide(in)) {
      machine.copy(rd(in), rn(in), bit(in, SUBTRACTS) ? -amount : amount);
    } else {
      machine.forget(rd(in));
    }
  }

  private static void addExtended(int in, Machine machine) {
    boolean takesWholeRegister = bits(in, 13, 2) == 3;
    if (isWide(in) && takesWholeRegister && rm(in) != SP_OR_ZERO) {
      add(rd(in), rn(in), rm(in), (bit(in, SUBTRACTS) ? -1L : 1L) << bits(in, 10, 3), machine);
    } else {
      machine.forget(rd(in));
    }
  }

  /** An {@code and} aligns sp, and an {@code orr} with zero loads a constant. */
  private static void logical(int in, Machine machine) {
    int operation = bits(in, 29, 2);
    if (operation == 0b11) {
      clobber(rd(in), machine);
    } else if (operation == 0b00 && rn(in) != SP_OR_ZERO && machine.knows(rn(in))) {
      machine.compute(rd(in), machine.value(rn(in)) & Instruction.bitMask(in));
    } else if (operation == 0b01 && rn(in) == SP_OR_ZERO) {
      machine.setConstant(rd(in), Instruction.bitMask(in));
    } else {
      machine.forget(rd(in));
    }
  }

  private static void moveWide(int in, Machine machine) {
    int shift = 16 * bits(in, 21, 2);
    long part = (long) bits(in, 5, 16) << shift;
    long width = isWide(in) ? -1L : -1L >>> 32;
    if (!bit(in, 29)) {
      setUnlessZero(rd(in), (bit(in, 30) ? part : ~part) & width, machine);
    } else if (machine.isConstant(rd(in))) {
      setUnlessZero(
          rd(in), ((machine.value(rd(in)) & ~(0xffffL << shift)) | part) & width, machine);
    } else {
      clobber(rd(in), machine);
    }
  }

  private static void setUnlessZero(int register, long value, Machine machine) {
    if (register != SP_OR_ZERO) {
      machine.setConstant(register, value);
    }
  }
}
