package io.stackweave.internal.symbols.elf;

import io.stackweave.internal.symbols.bytes.BadFileException;
import io.stackweave.internal.symbols.bytes.Bytes;
import io.stackweave.internal.symbols.bytes.Cursor;
import io.stackweave.internal.symbols.bytes.FileBytes;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Finds a few variables and functions in a file's {@code .symtab}, which also has those that dlsym
 * hides.
 */
public final class SymbolSearch {
  private static final int SYMBOL_SIZE = 24;
  private static final int OBJECT = 1;
  private static final int FUNCTION = 2;
  private static final int CHUNK = 64 << 10;

  private SymbolSearch() {}

  /**
   * Returns link-time addresses by mangled name. A name that is missing or stands for two symbols
   * has no entry, nor has any name in a stripped or unreadable file.
   */
  public static Map<String, Long> find(Path elfFile, Set<String> names) {
    return find(elfFile, any -> true, names);
  }

  /** Likewise, and with no entries either if the file is not the wanted one. */
  public static Map<String, Long> find(Path elfFile, Predicate<Bytes> wanted, Set<String> names) {
    try (FileBytes file = FileBytes.open(elfFile)) {
      ElfFile elf = new ElfFile(file);
      return elf.section(".symtab")
          .filter(table -> wanted.test(file))
          .map(table -> find(elf.contents(table), elf.stringsOf(table), names))
          .orElse(Map.of());
    } catch (BadFileException unreadable) {
      return Map.of();
    }
  }

  static Map<String, Long> find(Bytes symbols, Bytes strings, Set<String> names) {
    return addresses(symbols, offsets(strings, names));
  }

  /** Linkers let one name be the tail of another, so a match need not follow a zero byte. */
  private static Map<Long, String> offsets(Bytes strings, Set<String> names) {
    Map<Long, String> offsets = new HashMap<>();
    byte[] chunk = new byte[CHUNK + names.stream().mapToInt(String::length).max().orElse(0)];
    for (long start = 0; start < strings.size(); start += CHUNK) {
      int length = (int) Math.min(chunk.length, strings.size() - start);
      strings.read(start, chunk, 0, length);
      String text = new String(chunk, 0, length, StandardCharsets.ISO_8859_1);
      for (String name : names) {
        String ended = name + '\0';
        for (int at = text.indexOf(ended); at >= 0; at = text.indexOf(ended, at + 1)) {
          offsets.put(start + at, name);
        }
      }
    }
    return offsets;
  }

  private static Map<String, Long> addresses(Bytes symbols, Map<Long, String> namesByOffset) {
    Map<String, Long> found = new HashMap<>();
    long ambiguous = -1;
    Cursor in = symbols.at(0);
    for (long at = 0; at + SYMBOL_SIZE <= symbols.size(); at += SYMBOL_SIZE) {
      long nameOffset = in.seek(at).u32();
      int type = in.u8() & 0xf;
      String name = type == OBJECT || type == FUNCTION ? namesByOffset.get(nameOffset) : null;
      if (name != null && in.skip(1).u16() != 0) {
        found.merge(name, in.u64(), (one, other) -> one.equals(other) ? one : (Long) ambiguous);
      }
    }
    found.values().removeIf(address -> address == ambiguous);
    return found;
  }
}
