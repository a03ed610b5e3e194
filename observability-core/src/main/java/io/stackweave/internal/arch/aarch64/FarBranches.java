package io.stackweave.internal.arch.aarch64;

import static io.stackweave.internal.arch.aarch64.Instruction.BYTES;
import static io.stackweave.internal.arch.aarch64.Instruction.bits;
import static io.stackweave.internal.arch.aarch64.Instruction.rd;
import static io.stackweave.internal.arch.aarch64.Instruction.rn;

import io.stackweave.internal.arch.Code;

/**
 * A branch reaches 128 MB. To go further, code puts the target into a register first, in one of a
 * few ways, or goes by a stub that does.
 */
final class FarBranches {
  /** {@code ldr x8, .+8; br x8}, and then the target: HotSpot's trampoline. */
  private static final long TRAMPOLINE = 0xd61f0100_58000048L;

  private static final int BRANCH_TARGET_MARK = 0xd503245f;
  private static final int JUMP_BY_X17 = 0xd61f0220;
  private static final int AUTHENTICATE_X17 = 0xd503219f;

  private final Code code;

  FarBranches(Code code) {
    this.code = code;
  }

  /** The fixed target of the {@code br} or {@code blr} at an address; 0 if it has none. */
  long targetOf(long address) {
    int register = rn(Instruction.at(code, address));
    int last = Instruction.at(code, address - BYTES);
    if (rd(last) != register) {
      return 0;
    }
    if (code.unsigned(address - BYTES, 8) == TRAMPOLINE) {
      return code.unsigned(address + BYTES, 8);
    }
    int before = Instruction.at(code, address - 2 * BYTES);
    if (isAddToItself(last) && Instruction.isPageAddress(before) && rd(before) == register) {
      return Instruction.pcRelative(before, address - 2 * BYTES) + bits(last, 10, 12);
    }
    return movedInto(register, address);
  }

  /** Whether the {@code br} at an address picks one of the cases of equal size that follow it. */
  boolean picksCase(long address) {
    int register = rn(Instruction.at(code, address));
    // adr t, label; add or sub t, t, index; perhaps one other instruction
    for (long at = address - 2 * BYTES; at >= address - 3 * BYTES; at -= BYTES) {
      int base = Instruction.at(code, at);
      int index = Instruction.at(code, at + BYTES);
      if ((base & 0x9f000000) == 0x10000000
          && (index & 0xbf000000) == 0x8b000000
          && rd(base) == register
          && rd(index) == register
          && rn(index) == register) {
        return true;
      }
    }
    return false;
  }

  /** Where a call of an address leads, once past a trampoline. */
  long pastTrampoline(long target) {
    return code.unsigned(target, 8) == TRAMPOLINE ? code.unsigned(target + 8, 8) : target;
  }

  /** Whether the {@code br} at an address ends an entry of a library's linkage table. */
  boolean endsImportStub(long address) {
    int last = Instruction.at(code, address - BYTES);
    return Instruction.at(code, address) == JUMP_BY_X17
        && (last == AUTHENTICATE_X17 || (isAddToItself(last) && rd(last) == 16));
  }

  /** Where a call of an address leads, once past such an entry. */
  long pastImportStub(long target) {
    long at = Instruction.at(code, target) == BRANCH_TARGET_MARK ? target + BYTES : target;
    int page = Instruction.at(code, at);
    int load = Instruction.at(code, at + BYTES);
    // adrp x16, page; ldr x17, [x16, offset]
    return Instruction.isPageAddress(page) && rd(page) == 16 && (load & 0xffc003ff) == 0xf9400211
        ? code.unsigned(Instruction.pcRelative(page, at) + 8L * bits(load, 10, 12), 8)
        : target;
  }

  /** The constant of a {@code movz} and up to three {@code movk} that end at an address, or 0. */
  private long movedInto(int register, long end) {
    long value = 0;
    for (long at = end - BYTES; at >= end - 4 * BYTES; at -= BYTES) {
      int in = Instruction.at(code, at);
      if ((in & 0xdf800000) != 0xd2800000 || rd(in) != register) {
        return 0;
      }
      value |= (long) bits(in, 5, 16) << (16 * bits(in, 21, 2));
      if (!Instruction.bit(in, 29)) {
        return value;
      }
    }
    return 0;
  }

  private static boolean isAddToItself(int in) {
    return (in & 0xffc00000) == 0x91000000 && rd(in) == rn(in);
  }
}
