package io.stackweave.internal.hotspot.locals;

import io.stackweave.internal.target.Unreadable;
import java.nio.ByteBuffer;

/**
 * One instruction, as far as it bears on local variables.
 *
 * @param slot the variable that it reads or writes, or -1
 * @param stores the kind of value that it writes there; 0 if it only reads or increments
 * @param next where it may go on, not counting exceptions
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
record Bytecode(int length, int slot, char stores, int[] next) {
  /** Of loads and stores, in the order of their opcodes. */
  private static final String KINDS = "IJFDL";

  private static final int ILOAD = 21, ILOAD_0 = 26, ALOAD_0 = 42, ISTORE = 54, ISTORE_0 = 59;
  private static final int IINC = 132, IFEQ = 153, GOTO = 167, TABLESWITCH = 170;
  private static final int LOOKUPSWITCH = 171, IRETURN = 172, RETURN = 177, ATHROW = 191;
  private static final int WIDE = 196, IFNULL = 198, IFNONNULL = 199, GOTO_W = 200;
  private static final int LDC = 18, LDC_W = 19, GETFIELD = 180, INVOKEVIRTUAL = 182;
  private static final int FIRST_REWRITTEN = 203;

  /**
   * By opcode. A 0 is one whose length varies, or which cannot be followed: the subroutines of old
   * class files, and a debugger's breakpoint, which hides the instruction under it.
   */
  private static final String LENGTHS =
      "1111111111111111232332222211111111111111111111111111112222211111"
          + "1111111111111111111111111111111111111111111111111111111111111111"
          + "1111311111111111111111111333333333333333000011111133333335532311"
          + "33110433500";

  /** Throws {@link Unreadable} for what cannot be followed. */
  static Bytecode at(ByteBuffer code, int bci) {
    int op = standard(code.get(bci) & 0xff);
    if (op == TABLESWITCH || op == LOOKUPSWITCH) {
      return ofSwitch(code, bci, op == TABLESWITCH);
    }
    boolean wide = op == WIDE;
    op = wide ? Unreadable.within(code.get(bci + 1) & 0xff, ILOAD, IINC) : op;
    int length = Unreadable.within(LENGTHS.charAt(op) - '0', 1, 5) * (wide ? 2 : 1);
    int[] next = {bci + length};
    if (isAmong(op, ILOAD, 5) || isAmong(op, ISTORE, 5) || op == IINC) {
      int slot = wide ? code.getChar(bci + 2) : code.get(bci + 1) & 0xff;
      return new Bytecode(
          length, slot, isAmong(op, ISTORE, 5) ? KINDS.charAt(op - ISTORE) : '\0', next);
    }
    if (isAmong(op, ILOAD_0, 20)) {
      return new Bytecode(length, (op - ILOAD_0) % 4, '\0', next);
    }
    if (isAmong(op, ISTORE_0, 20)) {
      return new Bytecode(length, (op - ISTORE_0) % 4, KINDS.charAt((op - ISTORE_0) / 4), next);
    }
    if (op == GOTO || op == GOTO_W) {
      next[0] = bci + (op == GOTO ? code.getShort(bci + 1) : code.getInt(bci + 1));
    } else if ((op >= IFEQ && op < GOTO) || op == IFNULL || op == IFNONNULL) {
      next = new int[] {bci + length, bci + code.getShort(bci + 1)};
    } else if ((op >= IRETURN && op <= RETURN) || op == ATHROW) {
      next = new int[0];
    }
    return new Bytecode(length, -1, '\0', next);
  }

  boolean reads(int variable) {
    return slot == variable && stores == 0;
  }

  /** Whether it writes into any of some neighbouring slots. */
  boolean overwrites(int first, int count) {
    return stores != 0 && slot < first + count && first < slot + MethodBody.widthOf(stores);
  }

  /**
   * The interpreter puts faster instructions in the place of those that have run. One that stands
   * for a pair leaves the second in place, so it counts as the first.
   */
  private static int standard(int op) {
    if (op < FIRST_REWRITTEN) {
      return op;
    }
    return switch (op) {
      case 220, 221, 222, 223, 236 -> ALOAD_0;
      case 224, 225, 226, 237 -> ILOAD;
      case 227, 233 -> INVOKEVIRTUAL;
      case 228, 229 -> LOOKUPSWITCH;
      case 230 -> LDC;
      case 231 -> LDC_W;
      case 232 -> RETURN;
      default -> {
        // The rest read or write fields.
        Unreadable.within(op, FIRST_REWRITTEN, 235);
        yield GETFIELD;
      }
    };
  }

  private static Bytecode ofSwitch(ByteBuffer code, int bci, boolean isTable) {
    int at = (bci + 4) & -4;
    int second = code.getInt(at + 4);
    int cases = Unreadable.within(isTable ? code.getInt(at + 8) - second + 1 : second, 0, 1 << 14);
    int[] next = new int[cases + 1];
    for (int i = 0; i < cases; i++) {
      next[i] = bci + code.getInt(at + 12 + (isTable ? 4 : 8) * i);
    }
    next[cases] = bci + code.getInt(at);
    return new Bytecode(at - bci + (isTable ? 12 + 4 * cases : 8 + 8 * cases), -1, '\0', next);
  }

  private static boolean isAmong(int op, int first, int count) {
    return op >= first && op < first + count;
  }
}
