package io.stackweave.internal.arch.aarch64;

import static io.stackweave.internal.arch.aarch64.A64Architecture.FP;
import static io.stackweave.internal.arch.aarch64.A64Architecture.SP;
import static io.stackweave.internal.arch.aarch64.Arithmetic.clobber;
import static io.stackweave.internal.arch.aarch64.Instruction.SP_OR_ZERO;
import static io.stackweave.internal.arch.aarch64.Instruction.bit;
import static io.stackweave.internal.arch.aarch64.Instruction.bits;
import static io.stackweave.internal.arch.aarch64.Instruction.rd;
import static io.stackweave.internal.arch.aarch64.Instruction.rm;
import static io.stackweave.internal.arch.aarch64.Instruction.rn;
import static io.stackweave.internal.arch.aarch64.Instruction.signedBits;

import io.stackweave.internal.arch.Machine;
import io.stackweave.internal.arch.RegisterLayout;
import io.stackweave.internal.arch.StackCopy;

/** What loads and stores do to the general registers and the stack. */
final class Transfers {
  private static final int VECTOR = 26, LOADS = 22;

  /** Ways to index, which also change the base register: after the access, or before it. */
  private static final int POST = 1, PRE = 3;

  /** By opcode, how many vectors {@code ld1} and its kin move. */
  private static final String VECTOR_COUNTS = "4040303120200000";

  private Transfers() {}

  static void apply(int in, Machine machine, StackCopy stack) {
    if ((in & 0x3a000000) == 0x28000000) {
      pair(in, machine, stack);
    } else if ((in & 0x3a000000) == 0x38000000) {
      single(in, machine, stack);
    } else if ((in & 0xbe000000) == 0x0c000000) {
      structures(in, machine);
    } else if ((in & 0x3f000000) == 0x08000000) {
      exclusive(in, machine);
    } else if (!bit(in, VECTOR) && in >>> 24 != 0xd8) {
      clobber(rd(in), machine);
    }
  }

  private static void pair(int in, Machine machine, StackCopy stack) {
    int size = bits(in, 30, 2);
    boolean words = !bit(in, VECTOR) && size == 2;
    int scale = bit(in, VECTOR) ? 4 << size : words ? 8 : size == 1 && !bit(in, LOADS) ? 16 : 4;
    long offset = scale * signedBits(in, 15, 7);
    int indexing = bits(in, 23, 2);
    long at = indexing == POST ? 0 : offset;
    int second = bits(in, 10, 5);
    if (!bit(in, VECTOR)) {
      // The register that is also the base goes last.
      boolean secondFirst = rd(in) == rn(in);
      move(
          in,
          secondFirst ? second : rd(in),
          secondFirst ? at + 8 : at,
          words,
          bit(in, LOADS),
          machine,
          stack);
      move(
          in,
          secondFirst ? rd(in) : second,
          secondFirst ? at : at + 8,
          words,
          bit(in, LOADS),
          machine,
          stack);
    }
    index(in, indexing, offset, machine);
  }

  private static void single(int in, Machine machine, StackCopy stack) {
    int size = bits(in, 30, 2);
    int operation = bits(in, 22, 2);
    boolean scaled = bit(in, 24);
    boolean general = !bit(in, VECTOR);
    if (!scaled && bit(in, 21)) {
      // It is atomic, or indexed by a register.
      if (general && (bits(in, 10, 2) != 2 || (operation != 0 && !(size == 3 && operation == 2)))) {
        clobber(rd(in), machine);
      }
      return;
    }
    long offset = scaled ? (long) bits(in, 10, 12) << size : signedBits(in, 12, 9);
    int indexing = scaled ? 0 : bits(in, 10, 2);
    boolean prefetches = size == 3 && operation == 2;
    if (general && !prefetches) {
      move(in, rd(in), indexing == POST ? 0 : offset, size == 3, operation != 0, machine, stack);
    }
    index(in, indexing, offset, machine);
  }

  private static void move(
      int in,
      int register,
      long offset,
      boolean word,
      boolean loads,
      Machine machine,
      StackCopy stack) {
    int base = rn(in);
    if (loads && word && register != SP_OR_ZERO) {
      machine.read(register, base, offset, stack);
    } else if (loads) {
      clobber(register, machine);
    } else if (word && (base == SP || base == FP) && machine.knows(base)) {
      machine.write(
          machine.value(base) + offset, register == SP_OR_ZERO ? RegisterLayout.NONE : register);
    }
  }

  private static void index(int in, int indexing, long offset, Machine machine) {
    if (indexing == POST || indexing == PRE) {
      machine.copy(rn(in), rn(in), offset);
    }
  }

  /** HotSpot pushes and pops vectors with these. */
  private static void structures(int in, Machine machine) {
    int base = rn(in);
    if (!bit(in, 23)) {
      return;
    }
    if (rm(in) != SP_OR_ZERO) {
      Arithmetic.add(base, base, rm(in), 1, machine);
    } else if (bit(in, 24)) {
      machine.forget(base);
    } else {
      int vectors = VECTOR_COUNTS.charAt(bits(in, 12, 4)) - '0';
      machine.copy(base, base, vectors * (bit(in, 30) ? 16L : 8L));
    }
  }

  /** One field gets the status of a store, or what a compare-and-swap found. */
  private static void exclusive(int in, Machine machine) {
    clobber(rm(in), machine);
    boolean swapsPair = !bit(in, 31) && !bit(in, 23) && bit(in, 21);
    if (swapsPair) {
      clobber(rm(in) | 1, machine);
    } else if (bit(in, LOADS)) {
      clobber(rd(in), machine);
      clobber(bits(in, 10, 5), machine);
    }
  }
}
