package io.stackweave.internal.symbols.elf;

import io.stackweave.internal.symbols.bytes.Allowance;
import io.stackweave.internal.symbols.bytes.Bytes;
import io.stackweave.internal.symbols.bytes.Cursor;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** The functions in a symbol table, by address. It keeps 8 bytes for each, and no names. */
public final class SymbolTable {
  static final int ENTRY_SIZE = 24;

  private static final int NO_TYPE = 0;
  private static final int FUNCTION = 2;
  private static final int INDIRECT_FUNCTION = 10;
  private static final int FIRST_RESERVED_SECTION = 0xff00;
  private static final int MOST_ALIASES = 256;

  /** How many symbols may start inside a function, as entry points in assembly code do. */
  private static final int MOST_NESTED = 16;

  private record Alias(String name, boolean local) {
    int underscores() {
      int count = 0;
      while (count < name.length() && name.charAt(count) == '_') {
        count++;
      }
      return count;
    }
  }

  /** Exported names come first, so {@code .symtab} and {@code .dynsym} choose the same one. */
  private static final Comparator<Alias> PUBLIC_FIRST =
      Comparator.comparing(Alias::local)
          .thenComparing(alias -> alias.name().startsWith("__GI_"))
          .thenComparingInt(Alias::underscores)
          .thenComparingInt(alias -> alias.name().length())
          .thenComparing(Alias::name);

  private final Bytes symbols;
  private final Bytes strings;
  private final long origin;

  /**
   * Sorted; the distance from the origin is in the high half, and the symbol's index in the low.
   */
  private final long[] functions;

  SymbolTable(Bytes symbols, Bytes strings, long origin, Allowance heap) {
    this.symbols = symbols;
    this.strings = strings;
    this.origin = origin;
    // Counting first leaves no garbage, where a list that grows leaves five times the table.
    int count = collect(new long[0]);
    heap.spend((long) Long.BYTES * count);
    functions = new long[count];
    collect(functions);
    Arrays.sort(functions);
  }

  /** Puts in as many functions as fit, and returns how many there are. */
  private int collect(long[] into) {
    byte[] chunk = new byte[(int) Math.min(symbols.size(), ENTRY_SIZE << 10)];
    ByteBuffer fields = ByteBuffer.wrap(chunk).order(ByteOrder.LITTLE_ENDIAN);
    int count = 0;
    for (long start = 0; start < symbols.size(); start += chunk.length) {
      int length = (int) Math.min(chunk.length, symbols.size() - start);
      symbols.read(start, chunk, 0, length);
      for (int at = 0; at + ENTRY_SIZE <= length; at += ENTRY_SIZE) {
        long distance = fields.getLong(at + 8) - origin;
        if (distance >>> 31 == 0 && isCode(fields, at) && count++ < into.length) {
          into[count - 1] = distance << 32 | (start + at) / ENTRY_SIZE;
        }
      }
    }
    return count;
  }

  private static boolean isCode(ByteBuffer fields, int at) {
    int type = fields.get(at + 4) & 0xf;
    int section = fields.getChar(at + 6);
    return section != 0
        && section < FIRST_RESERVED_SECTION
        && (type == FUNCTION
            || type == INDIRECT_FUNCTION
            || (type == NO_TYPE && fields.getLong(at + 16) > 0));
  }

  /**
   * Reads {@code .symtab} or {@code .dynsym}.
   *
   * @param origin the link-time address of the module's ELF header
   */
  public static Optional<SymbolTable> of(ElfFile elf, String section, long origin, Allowance heap) {
    return elf.section(section)
        .map(table -> new SymbolTable(elf.contents(table), elf.stringsOf(table), origin, heap));
  }

  /**
   * The names of the function that holds a link-time address, the most public first; or none.
   *
   * @param range holds the address, and is narrowed to those that have the same names
   * @param functionStart from the unwind table; only it can vouch for a symbol that has no size
   */
  public List<String> namesAt(AddressRange range, long functionStart) {
    long address = range.address();
    long distance = address - origin;
    range.cutAt(origin);
    range.cutAt(origin + (1L << 31));
    if (distance >>> 31 != 0) {
      return List.of();
    }
    int last = -Arrays.binarySearch(functions, distance << 32 | 0xffffffffL) - 2;
    if (last + 1 < functions.length) {
      range.cutAt(origin + (functions[last + 1] >>> 32));
    }
    Cursor in = symbols.at(0);
    List<Alias> aliases = new ArrayList<>();
    for (int i = last; i >= 0 && aliases.size() < MOST_ALIASES; i--) {
      long start = origin + (functions[i] >>> 32);
      boolean nextAddress = i < last && functions[i] >>> 32 != functions[i + 1] >>> 32;
      if (nextAddress && (!aliases.isEmpty() || last - i > MOST_NESTED)) {
        break;
      }
      long nameOffset = in.seek((functions[i] & 0xffffffffL) * ENTRY_SIZE).u32();
      boolean local = in.u8() >>> 4 == 0;
      long size = in.skip(11).u64();
      range.cutAt(start);
      if (size != 0 || start != functionStart) {
        range.cutAt(start + Math.max(1, size));
      }
      if (size == 0 ? start == functionStart || start == address : address - start < size) {
        String name = withoutVersion(strings.at(nameOffset).string());
        if (!name.isEmpty()) {
          aliases.add(new Alias(name, local));
        }
      }
    }
    return aliases.size() == 1
        ? List.of(aliases.get(0).name())
        : aliases.stream().sorted(PUBLIC_FIRST).map(Alias::name).toList();
  }

  private static String withoutVersion(String name) {
    int at = name.indexOf('@');
    return at < 0 ? name : name.substring(0, at);
  }
}
