package io.stackweave.internal.arch;

/**
 * Where HotSpot keeps things in a frame, in bytes from the frame pointer. The constants hold on
 * every processor.
 *
 * @param bytecode in an interpreted frame, the bytecode pointer as of its last call
 * @param fixedPart the lowest slot that every interpreted frame has
 * @param callWrapper in an entry frame, the JavaCallWrapper, which holds the anchor of the Java
 *     frames below
 * @param senderSpRegister the register that tells the interpreter its caller's sp
 * @param reservesOperands whether an interpreted frame keeps sp below its deepest operand stack, so
 *     that an interpreted callee's frame may lie above that sp
 */
public record FrameLayout(
    int bytecode, int fixedPart, int callWrapper, int senderSpRegister, boolean reservesOperands) {
  public static final int RETURN_ADDRESS = 8;
  public static final int CALLER_SP = 16;

  /**
   * In an interpreted frame. The caller's sp is the one from before its frame was extended for the
   * locals.
   */
  public static final int SENDER_SP = -8, METHOD = -24;

  /** In an interpreted frame: not 0 while it calls Java code. */
  public static final int LAST_SP = -16;

  /** In an interpreted frame, where its first local is. That slot is next to the bytecode's. */
  public int locals() {
    return bytecode + Long.BYTES;
  }
}
