package io.stackweave.otel.internal.spans;

/**
 * Reads trace and span ids, which the API gives only as text. It runs whenever a span is made
 * current, and a table with no loop is much faster than arithmetic in one.
 */
public final class HexIds {
  private static final byte[] DIGITS = new byte[256];

  static {
    for (byte value = 0; value < 16; value++) {
      DIGITS[Character.forDigit(value, 16)] = value;
    }
  }

  private HexIds() {}

  /** Reads 16 digits of a valid id, which are in lower case. */
  public static long read(String id, int from) {
    return (long) eight(id, from) << 32 | Integer.toUnsignedLong(eight(id, from + 8));
  }

  /** The last digit comes first, so that its bounds check covers the others. */
  private static int eight(String id, int at) {
    return digit(id, at + 7)
        | digit(id, at) << 28
        | digit(id, at + 1) << 24
        | digit(id, at + 2) << 20
        | digit(id, at + 3) << 16
        | digit(id, at + 4) << 12
        | digit(id, at + 5) << 8
        | digit(id, at + 6) << 4;
  }

  private static int digit(String id, int at) {
    return DIGITS[id.charAt(at) & 0xff];
  }
}
