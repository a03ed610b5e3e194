package io.stackweave.internal.symbols.bytes;

import static io.stackweave.internal.symbols.bytes.HuffmanCode.END_OF_BLOCK;
import static io.stackweave.internal.symbols.bytes.HuffmanCode.LITERAL;
import static io.stackweave.internal.symbols.bytes.HuffmanCode.width;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Decodes RFC 1951 a page at a time, and can save its state and resume from it. That gives random
 * access to the hundreds of megabytes of a compressed debug file, with no copy on the heap or on
 * disk.
 *
 * <p>{@link java.util.zip.Inflater} cannot do that. It does not expose zlib's inflateCopy, nor
 * Z_BLOCK and inflatePrime, which find a block's first bit and resume there. Every lookup that went
 * backwards would inflate the section from its start, which takes seconds for libjvm's. Whatever is
 * small, or read in order, uses the JDK's.
 */
final class DeflateDecoder {
  static final int PAGE = 64 << 10;

  /** Where a page starts in {@link #output}, after the history that matches may refer to. */
  static final int PAGE_START = 32 << 10;

  private static final int PAGE_END = PAGE_START + PAGE;
  private static final int LONGEST_MATCH = 258;
  private static final int INPUT = 32 << 10;
  private static final int LITERAL_CODES = 288;
  private static final int DISTANCE_CODES = 32;
  private static final byte[] LENGTH_CODE_ORDER = {
    16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15
  };
  private static final byte[] NO_CODES = new byte[0];
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  /** All that is needed to go on at the start of a page, besides the history. */
  static final class State {
    private long bitPosition;
    private boolean lastBlock;
    private int storedLeft;
    private byte[] codeLengths = NO_CODES;
  }

  /** The history, the page, and room for a match that runs over its end. */
  final byte[] output = new byte[PAGE_END + LONGEST_MATCH + 2 * Long.BYTES];

  private final Bytes source;
  private final byte[] input = new byte[INPUT + 2 * Long.BYTES];
  private final HuffmanCode literalCode = new HuffmanCode(HuffmanCode.LITERALS_AND_LENGTHS);
  private final HuffmanCode distanceCode = new HuffmanCode(HuffmanCode.DISTANCES);
  private final byte[] packedLengths = new byte[LITERAL_CODES + DISTANCE_CODES];
  private final byte[] blockLengths = new byte[LITERAL_CODES + DISTANCE_CODES];
  private final HuffmanCode lengthCode = new HuffmanCode(HuffmanCode.PLAIN_SYMBOLS);
  private long inputStart;
  private int inputBit;
  private int written;
  private boolean lastBlock;
  private int storedLeft;
  private byte[] codeLengths = NO_CODES;

  /** It must be told where to start. */
  DeflateDecoder(Bytes source) {
    this.source = source;
  }

  /** Goes to the beginning. */
  void rewind() {
    resume(new State(), new byte[0]);
    Arrays.fill(output, 0, PAGE_START, (byte) 0);
    written = PAGE_START;
  }

  void resume(State state, byte[] history) {
    System.arraycopy(history, 0, output, 0, history.length);
    written = history.length;
    lastBlock = state.lastBlock;
    storedLeft = state.storedLeft;
    codeLengths = state.codeLengths;
    inputStart = state.bitPosition >>> 3;
    inputBit = (int) state.bitPosition & 7;
    refill();
  }

  static BadFileException damaged() {
    return new BadFileException("damaged: compressed data does not decode");
  }

  State state() {
    State state = new State();
    state.bitPosition = inputStart * 8 + inputBit;
    state.lastBlock = lastBlock;
    state.storedLeft = storedLeft;
    state.codeLengths = codeLengths.clone();
    return state;
  }

  byte[] history() {
    return Arrays.copyOf(output, written);
  }

  /** Fills the page and returns its length, which is short only at the end of the data. */
  int decodePage() {
    while (written < PAGE_END) {
      if (storedLeft > 0) {
        output[written++] = (byte) take(8);
        storedLeft--;
      } else if (codeLengths.length > 0) {
        decodeSymbols(
            literalCode.define(codeLengths, 0), distanceCode.define(codeLengths, LITERAL_CODES));
      } else if (lastBlock) {
        break;
      } else {
        readBlockHeader();
      }
    }
    return Math.min(written, PAGE_END) - PAGE_START;
  }

  /** Makes a full page the history of the next. */
  void turnPage() {
    written -= PAGE;
    System.arraycopy(output, PAGE, output, 0, written);
  }

  /** The hot loop. One load gives 57 bits: enough for one whole match. */
  private void decodeSymbols(HuffmanCode literals, HuffmanCode distances) {
    if (inputBit >= INPUT * 8) {
      refill();
    }
    byte[] in = input;
    byte[] out = output;
    int bit = inputBit;
    int at = written;
    long bits = bitsAt(in, bit);
    int entry = literals.decode(bits);
    while (at < PAGE_END && bit < INPUT * 8) {
      if ((entry & (LITERAL | END_OF_BLOCK)) == 0) {
        int length = HuffmanCode.value(entry, bits);
        bit += width(entry);
        bits >>>= entry;
        entry = distances.decode(bits);
        int distance = HuffmanCode.value(entry, bits);
        bit += width(entry);
        // Looking the next code up first lets the processor do it during the copy.
        bits = bitsAt(in, bit);
        entry = literals.decode(bits);
        copyMatch(out, at, distance, length);
        at += length;
      } else if ((entry & LITERAL) != 0) {
        out[at++] = (byte) (entry >>> 16);
        bit += width(entry);
        entry = literals.decode(bits >>> entry);
        bits = bitsAt(in, bit);
      } else {
        bit += width(entry);
        codeLengths = NO_CODES;
        break;
      }
    }
    inputBit = bit;
    written = at;
  }

  private static long bitsAt(byte[] in, int bit) {
    return (long) LONGS.get(in, bit >>> 3) >>> (bit & 7);
  }

  /** Writes past the end, which spares most matches a loop that the processor cannot predict. */
  private static void copyMatch(byte[] out, int at, int distance, int length) {
    int end = at + length;
    int step = Math.min(distance, Long.BYTES);
    do {
      LONGS.set(out, at, (long) LONGS.get(out, at - distance));
      at += step;
      LONGS.set(out, at, (long) LONGS.get(out, at - distance));
      at += step;
    } while (at < end);
  }

  private void readBlockHeader() {
    lastBlock = take(1) == 1;
    switch (take(2)) {
      case 0 -> {
        take(-inputBit & 7);
        storedLeft = take(16);
        if ((storedLeft ^ take(16)) != 0xffff) {
          throw damaged();
        }
      }
      case 1 -> {
        codeLengths = blockLengths;
        Arrays.fill(codeLengths, (byte) 8);
        Arrays.fill(codeLengths, 144, 256, (byte) 9);
        Arrays.fill(codeLengths, 256, 280, (byte) 7);
        Arrays.fill(codeLengths, LITERAL_CODES, codeLengths.length, (byte) 5);
      }
      case 2 -> readCodeLengths();
      default -> throw damaged();
    }
  }

  private void readCodeLengths() {
    int literalCount = 257 + take(5);
    int distanceCount = 1 + take(5);
    int lengthCodeCount = 4 + take(4);
    int count = literalCount + distanceCount;
    byte[] lengths = packedLengths;
    Arrays.fill(lengths, (byte) 0);
    for (int i = 0; i < lengthCodeCount; i++) {
      lengths[LENGTH_CODE_ORDER[i]] = (byte) take(3);
    }
    lengthCode.define(lengths, 0);
    for (int filled = 0; filled < count; ) {
      int entry = lengthCode.decode(peek());
      inputBit += width(entry);
      int symbol = entry >>> 16;
      int repeat = symbol < 16 ? 1 : symbol == 18 ? 11 + take(7) : 3 + take(symbol - 14);
      if (filled + repeat > count || (symbol == 16 && filled == 0)) {
        throw damaged();
      }
      int length = symbol < 16 ? symbol : symbol == 16 ? lengths[filled - 1] : 0;
      Arrays.fill(lengths, filled, filled + repeat, (byte) length);
      filled += repeat;
    }
    codeLengths = blockLengths;
    Arrays.fill(codeLengths, (byte) 0);
    System.arraycopy(lengths, 0, codeLengths, 0, literalCount);
    System.arraycopy(lengths, literalCount, codeLengths, LITERAL_CODES, distanceCount);
  }

  private int take(int count) {
    int value = (int) peek() & ((1 << count) - 1);
    inputBit += count;
    return value;
  }

  private long peek() {
    if (inputBit >= INPUT * 8) {
      refill();
    }
    return bitsAt(input, inputBit);
  }

  /** A truncated stream decodes stale bytes until the next refill; its checksum then fails. */
  private void refill() {
    inputStart += inputBit >>> 3;
    inputBit &= 7;
    source.read(inputStart, input, 0, (int) Math.min(input.length, source.size() - inputStart));
  }
}
