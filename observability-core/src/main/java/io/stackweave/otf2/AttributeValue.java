package io.stackweave.otf2;

/**
 * The value of a property or parameter.
 *
 * @param type an {@code OTF2_Type}. Those from {@link #STRING} on are references to definitions.
 * @param bits an integer, sign-extended if its type is signed; a reference, or -1 if undefined; or
 *     the bits of a floating-point number
 */
public record AttributeValue(int type, long bits) {
  public static final int UINT8 = 1;
  public static final int UINT16 = 2;
  public static final int UINT32 = 3;
  public static final int UINT64 = 4;
  public static final int INT8 = 5;
  public static final int INT16 = 6;
  public static final int INT32 = 7;
  public static final int INT64 = 8;
  public static final int FLOAT = 9;
  public static final int DOUBLE = 10;
  public static final int STRING = 11;

  /** The value of a {@link #FLOAT} or a {@link #DOUBLE}. */
  public double floatingPoint() {
    return switch (type) {
      case FLOAT -> Float.intBitsToFloat((int) bits);
      case DOUBLE -> Double.longBitsToDouble(bits);
      default -> throw new IllegalStateException("Type " + type + " is not FLOAT or DOUBLE");
    };
  }
}
