package io.stackweave.internal.arch.x86_64;

import io.stackweave.internal.arch.Code;
import io.stackweave.internal.arch.RegisterLayout;

/** Decodes one instruction: its length, and enough of its operands to follow the stack. Reused. */
final class Instruction {
  /**
   * Added to the opcode's last byte for those that start with 0F, and for all that are longer
   * still.
   */
  static final int ESCAPED = 0x100, OTHER_MAP = 0x200;

  static final int NO_REGISTER = RegisterLayout.NONE;

  /*
   * What follows each opcode. Upper case has a ModRM byte. ".", "M": no immediate; "b", "B": one byte; "w": two;
   * "e": three; "d": four; "z", "Z": four, or two with a size prefix; "v": up to eight; "a": an address;
   * "T": one only for TEST; "x": not valid.
   */
  private static final String PLAIN =
      "MMMMbzxxMMMMbzxx"
          + "MMMMbzxxMMMMbzxx"
          + "MMMMbzxxMMMMbzxx"
          + "MMMMbzxxMMMMbzxx"
          + "xxxxxxxxxxxxxxxx"
          + "................"
          + "xxxMxxxxzZbB...."
          + "bbbbbbbbbbbbbbbb"
          + "BZxBMMMMMMMMMMMM"
          + "..........x....."
          + "aaaa....bz......"
          + "bbbbbbbbvvvvvvvv"
          + "BBw.xxBZe.w..bx."
          + "MMMMxxx.MMMMMMMM"
          + "bbbbbbbbddxb...."
          + "x.xx..TT......MM";
  private static final String AFTER_0F =
      "MMMMx.....x.xM.B"
          + "MMMMMMMMMMMMMMMM"
          + "MMMMxxxxMMMMMMMM"
          + "......x.xxxxxxxx"
          + "MMMMMMMMMMMMMMMM"
          + "MMMMMMMMMMMMMMMM"
          + "MMMMMMMMMMMMMMMM"
          + "BBBBMMM.MMMMMMMM"
          + "dddddddddddddddd"
          + "MMMMMMMMMMMMMMMM"
          + "...MBMxx...MBMMM"
          + "MMMMMMMMMMBMMMMM"
          + "MMBMBBBM........"
          + "MMMMMMMMMMMMMMMM"
          + "MMMMMMMMMMMMMMMM"
          + "MMMMMMMMMMMMMMMM";
  private static final int MAX_LENGTH = 15;

  private final Code memory;
  private long at;
  private int rex;

  int opcode;
  boolean wide;

  /** The register in ModRM's middle field, or in the opcode's low bits. */
  int register;

  /** The other operand: that register if direct; otherwise memory at base plus displacement. */
  boolean direct;

  /** {@link #NO_REGISTER} for memory that is addressed in any other way. */
  int base;

  /** Whether memory is addressed from the pc, as a call through the GOT is. */
  boolean pcRelative;

  int displacement;
  long immediate;

  Instruction(Code memory) {
    this.memory = memory;
  }

  /** Returns the address of the next instruction, or 0 if this one is not valid. */
  long decode(long address) {
    at = address;
    boolean narrow = false;
    boolean shortAddress = false;
    int first = take();
    for (rex = 0; isPrefix(first) && at - address < MAX_LENGTH; first = take()) {
      narrow |= first == 0x66;
      shortAddress |= first == 0x67;
      rex = first >> 4 == 4 ? first : 0;
    }
    wide = (rex & 8) != 0;
    char form = readOpcode(first);
    register = (opcode & 7) | (rex & 1) << 3;
    direct = false;
    if (Character.isUpperCase(form)) {
      readModRm();
    }
    int full = narrow && !wide ? 2 : 4;
    immediate =
        signed(
            switch (form) {
              case 'b', 'B' -> 1;
              case 'w' -> 2;
              case 'e' -> 3;
              case 'd' -> 4;
              case 'z', 'Z' -> full;
              case 'v' -> wide ? 8 : full;
              case 'a' -> shortAddress ? 4 : 8;
              case 'T' -> (register & 7) > 1 ? 0 : opcode == 0xf6 ? 1 : full;
              default -> 0;
            });
    return form == 'x' ? 0 : at;
  }

  /** For the opcodes that ModRM's middle field completes. */
  int extension() {
    return register & 7;
  }

  boolean isCall() {
    return opcode == 0xe8 || (opcode == 0xff && extension() == 2);
  }

  boolean isLeave() {
    return opcode == 0xc9;
  }

  /** Whether control leaves for a place that the instruction does not name. */
  boolean isExit() {
    return opcode == 0xc3 || (opcode == 0xff && extension() == 4);
  }

  private static boolean isPrefix(int b) {
    return b >> 4 == 4
        || (b & 0xe7) == 0x26
        || (b & 0xfc) == 0x64
        || b == 0xf0
        || b == 0xf2
        || b == 0xf3;
  }

  private char readOpcode(int first) {
    if (first == 0x0f) {
      int second = take();
      if (second == 0x38 || second == 0x3a) {
        return vectorOpcode(second == 0x38 ? 2 : 3, 0);
      }
      opcode = ESCAPED + second;
      return AFTER_0F.charAt(second);
    }
    opcode = first;
    return switch (first) {
      case 0xc5 -> vectorOpcode(1, 1);
      case 0xc4 -> vectorOpcode(take() & 0x1f, 1);
      case 0x62 -> vectorOpcode(take() & 7, 2);
      default -> PLAIN.charAt(first);
    };
  }

  private char vectorOpcode(int map, int prefixBytesLeft) {
    at += prefixBytesLeft;
    int last = take();
    opcode = OTHER_MAP + last;
    char form = map == 1 ? AFTER_0F.charAt(last) : map == 3 ? 'B' : 'M';
    return form == 'B' || (map == 1 && last == 0x77) ? form : 'M';
  }

  private void readModRm() {
    int modRm = take();
    int mode = modRm >> 6;
    int low = modRm & 7;
    register = (modRm >> 3 & 7) | (rex & 4) << 1;
    direct = mode == 3;
    pcRelative = mode == 0 && low == 5;
    boolean indexed = false;
    if (!direct && low == 4) {
      int sib = take();
      low = sib & 7;
      indexed = (sib >> 3 & 7) != 4 || (rex & 2) != 0;
    }
    boolean absolute = mode == 0 && low == 5;
    base = indexed || absolute ? NO_REGISTER : low | (rex & 1) << 3;
    displacement = (int) signed(mode == 1 ? 1 : mode == 2 || absolute ? 4 : 0);
  }

  private int take() {
    return memory.u8(at++);
  }

  private long signed(int size) {
    long value = size == 0 ? 0 : memory.unsigned(at, size) << (64 - 8 * size) >> (64 - 8 * size);
    at += size;
    return value;
  }
}
