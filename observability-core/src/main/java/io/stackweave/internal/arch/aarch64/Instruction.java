package io.stackweave.internal.arch.aarch64;

import io.stackweave.internal.arch.Code;

/** The fields of an instruction, which is always one word of 32 bits. */
final class Instruction {
  static final int BYTES = 4;

  /** In a register field: sp in a few instructions, and zero in the rest. */
  static final int SP_OR_ZERO = 31;

  static final int SYSTEM_CALL = 0xd4000001;

  private Instruction() {}

  static int at(Code code, long address) {
    return (int) code.unsigned(address, BYTES);
  }

  static int bits(int in, int from, int count) {
    return (in >>> from) & ((1 << count) - 1);
  }

  static long signedBits(int in, int from, int count) {
    return (long) in << (64 - from - count) >> (64 - count);
  }

  static boolean bit(int in, int position) {
    return (in >>> position & 1) != 0;
  }

  /** The register that is written, or that a store reads. */
  static int rd(int in) {
    return bits(in, 0, 5);
  }

  static int rn(int in) {
    return bits(in, 5, 5);
  }

  static int rm(int in) {
    return bits(in, 16, 5);
  }

  static boolean isWide(int in) {
    return in < 0;
  }

  /** {@code b} */
  static boolean isJump(int in) {
    return (in & 0xfc000000) == 0x14000000;
  }

  /** {@code bl} */
  static boolean isDirectCall(int in) {
    return (in & 0xfc000000) == 0x94000000;
  }

  /** {@code br}, also with authentication. */
  static boolean isJumpByRegister(int in) {
    return (in & 0xfeff0000) == 0xd61f0000;
  }

  /** {@code blr}, also with authentication. */
  static boolean isCallByRegister(int in) {
    return (in & 0xfeff0000) == 0xd63f0000;
  }

  /** {@code ret}, also with authentication. */
  static boolean isReturn(int in) {
    return (in & 0xffff0000) == 0xd65f0000;
  }

  static boolean isCall(int in) {
    return isDirectCall(in) || isCallByRegister(in);
  }

  /** Whether control leaves for a place that the instruction does not name. */
  static boolean isExit(int in) {
    return isReturn(in) || isJumpByRegister(in);
  }

  /** Of {@code b} or {@code bl}. */
  static long target(int in, long address) {
    return address + BYTES * signedBits(in, 0, 26);
  }

  static boolean isPageAddress(int in) {
    return (in & 0x9f000000) == 0x90000000;
  }

  /** The result of {@code adr} or {@code adrp}. */
  static long pcRelative(int in, long address) {
    long offset = signedBits(in, 5, 19) << 2 | bits(in, 29, 2);
    return isPageAddress(in) ? (address & -4096) + (offset << 12) : address + offset;
  }

  /** The constant of a logical instruction: a rotated run of ones, repeated. */
  static long bitMask(int in) {
    int ones = bits(in, 10, 6);
    int size = Integer.highestOneBit(bits(in, 22, 1) << 6 | (~ones & 0x3f) | 1);
    long pattern = -1L >>> (63 - (ones & (size - 1)));
    for (int filled = size; filled < Long.SIZE; filled *= 2) {
      pattern |= pattern << filled;
    }
    long mask = Long.rotateRight(pattern, bits(in, 16, 6));
    return isWide(in) ? mask : mask >>> 32;
  }
}
