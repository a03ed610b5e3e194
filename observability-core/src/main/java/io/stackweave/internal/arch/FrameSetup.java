package io.stackweave.internal.arch;

/**
 * The instructions at which the interpreter builds a method's frame.
 *
 * @param start here the return address is where a call leaves it, and the frame is begun
 * @param fpSet from here on, fp is the new frame's
 * @param senderSaved before this, the caller's sp is not yet in the frame
 */
public record FrameSetup(long start, long fpSet, long senderSaved) {
  /** Of code that builds no frame. */
  public static final FrameSetup NONE = new FrameSetup(0, 0, 0);

  public boolean exists() {
    return start != 0;
  }
}
