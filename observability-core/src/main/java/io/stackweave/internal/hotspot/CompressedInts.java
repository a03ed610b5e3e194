package io.stackweave.internal.hotspot;

/** Reads the variable-length integers of HotSpot's scopes and line tables. */
final class CompressedInts {
  private static final int LAST_BYTE_BELOW = 192;
  private static final int MAX_BYTES = 5;

  private final int excluded;

  private final java.util.function.LongToIntFunction bytes;
  long position;

  CompressedInts(Ledger ledger, java.util.function.LongToIntFunction bytes) {
    excluded = (int) ledger.value(Varying.UNUSED_BYTE_VALUES);
    this.bytes = bytes;
  }

  int rawByte() {
    return bytes.applyAsInt(position++);
  }

  int unsigned() {
    int sum = 0;
    for (int i = 0; i < MAX_BYTES; i++) {
      int next = rawByte();
      sum += (next - excluded) << (6 * i);
      if (next < LAST_BYTE_BELOW) {
        break;
      }
    }
    return sum;
  }

  int signed() {
    int zigzag = unsigned();
    return zigzag >>> 1 ^ -(zigzag & 1);
  }
}
