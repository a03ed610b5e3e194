package io.stackweave.internal.hotspot.tables;

/** Reads the variable-length integers of HotSpot's scopes and line tables. */
public final class CompressedInts {
  private static final int LAST_BYTE_BELOW = 192;
  private static final int MAX_BYTES = 5;

  private final int excluded;

  private final java.util.function.LongToIntFunction bytes;
  public long position;

  public CompressedInts(Ledger ledger, java.util.function.LongToIntFunction bytes) {
    excluded = (int) ledger.value(Varying.UNUSED_BYTE_VALUES);
    this.bytes = bytes;
  }

  public int rawByte() {
    return bytes.applyAsInt(position++);
  }

  public int unsigned() {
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

  public int signed() {
    int zigzag = unsigned();
    return zigzag >>> 1 ^ -(zigzag & 1);
  }
}
