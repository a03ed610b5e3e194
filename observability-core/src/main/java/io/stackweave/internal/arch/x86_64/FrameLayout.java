package io.stackweave.internal.arch.x86_64;

/** Where HotSpot keeps things in a frame, in bytes from the frame pointer. */
public final class FrameLayout {
  public static final int RETURN_ADDRESS = 8;
  public static final int CALLER_SP = 16;

  /**
   * In an interpreted frame. The caller's sp is the one from before its frame was extended for the
   * locals.
   */
  public static final int SENDER_SP = -8, METHOD = -24, BYTECODE = -64, FIXED_PART = -72;

  /** In an interpreted frame: not 0 while it calls Java code. */
  public static final int LAST_SP = -16;

  /** In an entry frame: the JavaCallWrapper, which holds the anchor of the Java frames below. */
  public static final int CALL_WRAPPER = -48;

  /** The size of {@code push rbp}, and of that with {@code mov rbp, rsp}. */
  public static final int PUSH_FP_BYTES = 1, ENTER_BYTES = 4;

  private FrameLayout() {}
}
