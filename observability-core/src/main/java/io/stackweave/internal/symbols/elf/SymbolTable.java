package io.stackweave.internal.symbols.elf;

import io.stackweave.internal.symbols.bytes.Allowance;
import io.stackweave.internal.symbols.bytes.Bytes;
import io.stackweave.internal.symbols.bytes.Cursor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** The functions in a symbol table, by address. It keeps 8 bytes for each, and no names. */
public final class SymbolTable {
  static final int ENTRY_SIZE = 24;

  private static final int MOST_ALIASES = 256;

  /** How many symbols may start inside a function, as entry points in assembly code do. */
  private static final int MOST_NESTED = 16;

  private record Alias(String name, boolean local) implements Comparable<Alias> {
    /** Exported names come first, so {@code .symtab} and {@code .dynsym} choose the same one. */
    @Override
    public int compareTo(Alias other) {
      int order = Arrays.compare(rank(), other.rank());
      return order != 0 ? order : name.compareTo(other.name);
    }

    private int[] rank() {
      return new int[] {
        local ? 1 : 0, name.startsWith("__GI_") ? 1 : 0, underscores(), name.length()
      };
    }

    private int underscores() {
      int count = 0;
      while (count < name.length() && name.charAt(count) == '_') {
        count++;
      }
      return count;
    }
  }

  private final Bytes symbols;
  private final Bytes strings;
  private final long origin;
  private final FunctionIndex functions;

  SymbolTable(Bytes symbols, Bytes strings, long origin, Allowance heap) {
    this.symbols = symbols;
    this.strings = strings;
    this.origin = origin;
    functions = new FunctionIndex(symbols, origin, heap);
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
    long here = FunctionIndex.keyAfter(distance);
    long next = functions.above(here);
    if (next != FunctionIndex.NONE) {
      range.cutAt(origin + FunctionIndex.distanceOf(next));
    }
    Cursor in = symbols.at(0);
    List<Alias> aliases = new ArrayList<>();
    long lastStart = 0;
    int passed = 0;
    for (long key = functions.below(here);
        key != FunctionIndex.NONE && passed < MOST_NESTED + MOST_ALIASES;
        key = functions.below(key), passed++) {
      long start = origin + FunctionIndex.distanceOf(key);
      if (passed > 0 && start != lastStart && (!aliases.isEmpty() || passed > MOST_NESTED)) {
        break;
      }
      lastStart = start;
      long nameOffset = in.seek(FunctionIndex.symbolOf(key) * ENTRY_SIZE).u32();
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
    Collections.sort(aliases);
    List<String> names = new ArrayList<>(aliases.size());
    for (Alias alias : aliases) {
      names.add(alias.name());
    }
    return names;
  }

  private static String withoutVersion(String name) {
    int at = name.indexOf('@');
    return at < 0 ? name : name.substring(0, at);
  }
}
