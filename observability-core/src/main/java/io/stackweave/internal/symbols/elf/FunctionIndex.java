package io.stackweave.internal.symbols.elf;

import static io.stackweave.internal.symbols.elf.SymbolTable.ENTRY_SIZE;

import io.stackweave.internal.symbols.bytes.Allowance;
import io.stackweave.internal.symbols.bytes.BadFileException;
import io.stackweave.internal.symbols.bytes.Bytes;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Finds a symbol table's functions by their distance from the module's origin, up to 2 GB. A
 * function's key has the distance in its high half, and the symbol's number in the low.
 *
 * <p>A profile meets a few hundred of libjvm's tens of thousands, and a cold sort of them all costs
 * more than those lookups. So one pass chains the functions of each stretch of code, in no order.
 */
final class FunctionIndex {
  static final long NONE = -1;

  private static final int NO_TYPE = 0;
  private static final int FUNCTION = 2;
  private static final int INDIRECT_FUNCTION = 10;
  private static final int STRETCH_BITS = 12;
  private static final int CHUNK = ENTRY_SIZE << 10;
  private static final int IN_STRETCH = (1 << STRETCH_BITS) - 1;
  private static final int NUMBER_BITS = 26;
  private static final int MOST_SYMBOLS = (1 << NUMBER_BITS) - 1;
  private static final int PAGE = 256;

  private final Allowance heap;

  /**
   * From the high end, an entry has a function's place in its stretch, its symbol's number, and a
   * link to the next entry of the chain. Links count from 1, and 0 ends a chain.
   */
  private final long[][] pages;

  /** By stretch, the link to its first entry. */
  private int[] chains = new int[0];

  private int lastLink;

  FunctionIndex(Bytes symbols, long origin, Allowance heap) {
    this.heap = heap;
    long count = symbols.size() / ENTRY_SIZE;
    if (count > MOST_SYMBOLS) {
      throw new BadFileException("a table has more than " + MOST_SYMBOLS + " symbols");
    }
    pages = new long[(int) count / PAGE + 1][];
    byte[] chunk = new byte[(int) Math.min(symbols.size(), CHUNK)];
    for (long start = 0; start < symbols.size(); start += CHUNK) {
      int length = (int) Math.min(CHUNK, symbols.size() - start);
      symbols.read(start, chunk, 0, length);
      addAll(chunk, length, (int) (start / ENTRY_SIZE), origin);
    }
  }

  static long distanceOf(long key) {
    return key >>> 32;
  }

  static long symbolOf(long key) {
    return key & 0xffffffffL;
  }

  /** A key after those of all functions at a distance, and before all that are further. */
  static long keyAfter(long distance) {
    return distance << 32 | 0xffffffffL;
  }

  /** The greatest key below this one, or {@link #NONE}. */
  long below(long key) {
    long best = NONE;
    for (int stretch = Math.min(stretchOf(key), chains.length - 1);
        best == NONE && stretch >= 0;
        stretch--) {
      for (int link = chains[stretch]; link != 0; link = next(link)) {
        long other = key(stretch, link);
        best = other < key && other > best ? other : best;
      }
    }
    return best;
  }

  /** The least key above this one, or {@link #NONE}. */
  long above(long key) {
    long best = NONE;
    for (int stretch = stretchOf(key); best == NONE && stretch < chains.length; stretch++) {
      for (int link = chains[stretch]; link != 0; link = next(link)) {
        long other = key(stretch, link);
        best = other > key && (best == NONE || other < best) ? other : best;
      }
    }
    return best;
  }

  private int next(int link) {
    return (int) pages[link / PAGE][link % PAGE] & MOST_SYMBOLS;
  }

  private long key(int stretch, int link) {
    long entry = pages[link / PAGE][link % PAGE];
    long distance = (long) stretch << STRETCH_BITS | entry >>> (2 * NUMBER_BITS);
    return distance << 32 | (entry >>> NUMBER_BITS & MOST_SYMBOLS);
  }

  private static int stretchOf(long key) {
    return (int) (distanceOf(key) >>> STRETCH_BITS);
  }

  private void addAll(byte[] chunk, int length, int firstSymbol, long origin) {
    ByteBuffer fields = ByteBuffer.wrap(chunk).order(ByteOrder.LITTLE_ENDIAN);
    for (int at = 0; at + ENTRY_SIZE <= length; at += ENTRY_SIZE) {
      if (isCode(chunk, fields, at)) {
        add(firstSymbol + at / ENTRY_SIZE, fields.getLong(at + 8) - origin);
      }
    }
  }

  /** Section 0 holds what is undefined, and those from 0xff00 on are no sections. */
  private static boolean isCode(byte[] bytes, ByteBuffer fields, int at) {
    int type = bytes[at + 4] & 0xf;
    return (bytes[at + 6] | bytes[at + 7]) != 0
        && bytes[at + 7] != (byte) 0xff
        && (type == FUNCTION
            || type == INDIRECT_FUNCTION
            || (type == NO_TYPE && fields.getLong(at + 16) > 0));
  }

  private void add(int symbol, long distance) {
    if (distance >>> 31 != 0) {
      return;
    }
    int stretch = (int) (distance >>> STRETCH_BITS);
    if (stretch >= chains.length) {
      int length = stretch + 1 + stretch / 4;
      heap.spend((long) Integer.BYTES * (length - chains.length));
      chains = Arrays.copyOf(chains, length);
    }
    int link = ++lastLink;
    if (pages[link / PAGE] == null) {
      heap.spend(Long.BYTES * PAGE);
      pages[link / PAGE] = new long[PAGE];
    }
    long place = distance & IN_STRETCH;
    pages[link / PAGE][link % PAGE] =
        (place << NUMBER_BITS | symbol) << NUMBER_BITS | chains[stretch];
    chains[stretch] = link;
  }
}
