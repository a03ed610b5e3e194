package io.stackweave.internal.symbols.bytes;

import java.util.Arrays;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * A canonical prefix code of RFC 1951. Decoding gives an entry that holds, from the top: a base
 * value in 16 bits, flags in 4, the code's length in 4, and that length plus the extra bits in 8.
 */
final class HuffmanCode {
  static final int LITERAL = 1 << 15;
  static final int END_OF_BLOCK = 1 << 14;

  static final int[] PLAIN_SYMBOLS = meanings(19, symbol -> symbol << 16);
  static final int[] LITERALS_AND_LENGTHS = meanings(288, HuffmanCode::literalOrLength);
  static final int[] DISTANCES = meanings(32, HuffmanCode::distance);

  private static final int LONGEST = 15;
  private static final int TABLE_BITS = 11;

  private final int[] shortCodes = new int[1 << TABLE_BITS];
  private final int[] counts = new int[LONGEST + 1];
  private final int[] firstCodes = new int[LONGEST + 1];
  private final int[] firstRanks = new int[LONGEST + 1];
  private final int[] used = new int[LONGEST + 1];
  private final int[] entriesByRank;
  private final int[] meanings;

  /** It decodes nothing until it is defined. */
  HuffmanCode(int[] meanings) {
    this.meanings = meanings;
    entriesByRank = new int[meanings.length];
  }

  /**
   * Becomes the code in which symbol {@code i} has {@code lengths[from + i]} bits, or no code if
   * that is 0. Each block has new codes, and new tables for them would be most of the garbage.
   */
  HuffmanCode define(byte[] lengths, int from) {
    Arrays.fill(shortCodes, 0);
    Arrays.fill(counts, 0);
    Arrays.fill(used, 0);
    for (int symbol = 0; symbol < meanings.length; symbol++) {
      counts[lengths[from + symbol]]++;
    }
    counts[0] = 0;
    for (int length = 1; length <= LONGEST; length++) {
      firstCodes[length] = (firstCodes[length - 1] + counts[length - 1]) << 1;
      firstRanks[length] = firstRanks[length - 1] + counts[length - 1];
    }
    for (int symbol = 0; symbol < meanings.length; symbol++) {
      int length = lengths[from + symbol];
      if (length > 0) {
        int nth = used[length]++;
        int entry = meanings[symbol] + (length << 8) + length;
        entriesByRank[firstRanks[length] + nth] = entry;
        if (length <= TABLE_BITS) {
          int reversed = Integer.reverse(firstCodes[length] + nth) >>> (32 - length);
          for (int slot = reversed; slot < shortCodes.length; slot += 1 << length) {
            shortCodes[slot] = entry;
          }
        }
      }
    }
    return this;
  }

  /** How many bits the code and its extra bits take. */
  static int width(int entry) {
    return entry & 63;
  }

  /** The base value plus the extra bits, given the bits that the entry was decoded from. */
  static int value(int entry, long bits) {
    return (entry >>> 16) + (((int) bits & ~(-1 << entry)) >>> (entry >>> 8 & 15));
  }

  int decode(long bits) {
    int entry = shortCodes[(int) bits & ((1 << TABLE_BITS) - 1)];
    return entry != 0 ? entry : decodeLong((int) bits);
  }

  private int decodeLong(int bits) {
    int reversed = Integer.reverse(bits);
    for (int length = TABLE_BITS + 1; length <= LONGEST; length++) {
      int nth = (reversed >>> (32 - length)) - firstCodes[length];
      if (nth >= 0 && nth < counts[length]) {
        return entriesByRank[firstRanks[length] + nth];
      }
    }
    throw DeflateDecoder.damaged();
  }

  private static int[] meanings(int count, IntUnaryOperator meaning) {
    return IntStream.range(0, count).map(meaning).toArray();
  }

  private static int literalOrLength(int symbol) {
    if (symbol <= 256) {
      return symbol < 256 ? symbol << 16 | LITERAL : END_OF_BLOCK;
    }
    int code = symbol - 257;
    int extra = Math.max(0, code / 4 - 1);
    return code >= 28 ? 258 << 16 : (3 + ((code - 4 * extra) << extra)) << 16 | extra;
  }

  /** Valid data has no code above 29. Any distance within the history will do for those. */
  private static int distance(int symbol) {
    int code = Math.min(symbol, 29);
    int extra = Math.max(0, code / 2 - 1);
    return (1 + ((code - 2 * extra) << extra)) << 16 | extra;
  }
}
