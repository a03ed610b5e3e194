package io.stackweave.internal.symbols.bytes;

/** A canonical prefix code of RFC 1951. Decoding gives {@code symbol << 4 | length in bits}. */
final class HuffmanCode {
  private static final int LONGEST = 15;
  private static final int TABLE_BITS = 11;

  private final short[] shortCodes = new short[1 << TABLE_BITS];
  private final int[] counts = new int[LONGEST + 1];
  private final int[] firstCodes = new int[LONGEST + 1];
  private final int[] firstRanks = new int[LONGEST + 1];
  private final short[] symbolsByRank;

  /** Symbol {@code i} has a code of {@code lengths[from + i]} bits, or none if that is 0. */
  HuffmanCode(byte[] lengths, int from, int count) {
    symbolsByRank = new short[count];
    for (int symbol = 0; symbol < count; symbol++) {
      counts[lengths[from + symbol]]++;
    }
    counts[0] = 0;
    for (int length = 1; length <= LONGEST; length++) {
      firstCodes[length] = (firstCodes[length - 1] + counts[length - 1]) << 1;
      firstRanks[length] = firstRanks[length - 1] + counts[length - 1];
    }
    int[] used = new int[LONGEST + 1];
    for (int symbol = 0; symbol < count; symbol++) {
      int length = lengths[from + symbol];
      if (length > 0) {
        int nth = used[length]++;
        symbolsByRank[firstRanks[length] + nth] = (short) symbol;
        if (length <= TABLE_BITS) {
          int reversed = Integer.reverse(firstCodes[length] + nth) >>> (32 - length);
          for (int slot = reversed; slot < shortCodes.length; slot += 1 << length) {
            shortCodes[slot] = (short) (symbol << 4 | length);
          }
        }
      }
    }
  }

  int decode(long bits) {
    int entry = shortCodes[(int) bits & (shortCodes.length - 1)];
    return entry != 0 ? entry : decodeLong((int) bits);
  }

  private int decodeLong(int bits) {
    int reversed = Integer.reverse(bits);
    for (int length = TABLE_BITS + 1; length <= LONGEST; length++) {
      int nth = (reversed >>> (32 - length)) - firstCodes[length];
      if (nth >= 0 && nth < counts[length]) {
        return symbolsByRank[firstRanks[length] + nth] << 4 | length;
      }
    }
    throw DeflateDecoder.damaged();
  }
}
