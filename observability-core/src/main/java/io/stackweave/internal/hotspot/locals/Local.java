package io.stackweave.internal.hotspot.locals;

/**
 * A variable of a frame that stands at one instruction.
 *
 * @param type the first letter of its descriptor; {@code L} for any reference
 * @param inSource false for one that the compiler made for its own use
 */
public record Local(String name, char type, boolean inSource, Home home) {
  public boolean isReference() {
    return type == 'L';
  }

  /**
   * Where a value is.
   *
   * @param at an offset in bytes, an address or the value itself, as the place has it
   * @param narrow whether it is a compressed reference
   */
  public record Home(Place place, long at, boolean narrow) {
    static final Home NOWHERE = new Home(Place.NOWHERE, 0, false);
  }

  public enum Place {
    /** The JIT has dropped it, or has taken its object apart. */
    NOWHERE,
    /** Counted from an interpreted frame's first local. */
    LOCALS,
    /** Likewise, but nothing reads it again, so deoptimization may have put a zero in its place. */
    DEAD_LOCALS,
    /** Counted from a compiled frame's sp. */
    STACK,
    /** The only register that compiled code keeps across a call. The callee has saved it. */
    FRAME_POINTER,
    /** Any other, in a frame that was stopped between two calls. */
    REGISTER,
    CONSTANT,
    /** A reference among a compiled method's constants. */
    CODE
  }
}
