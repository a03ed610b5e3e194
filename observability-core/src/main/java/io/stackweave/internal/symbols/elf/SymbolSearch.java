package io.stackweave.internal.symbols.elf;

import io.stackweave.internal.symbols.bytes.BadFileException;
import io.stackweave.internal.symbols.bytes.Bytes;
import io.stackweave.internal.symbols.bytes.FileBytes;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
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
  private static final int CHUNK = SYMBOL_SIZE << 10;
  private static final Long AMBIGUOUS = -1L;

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
    return addresses(symbols, NameScan.offsets(strings, names));
  }

  private static Map<String, Long> addresses(Bytes symbols, Map<Long, String> namesByOffset) {
    boolean[] likely = new boolean[1 << 16];
    for (long offset : namesByOffset.keySet()) {
      likely[(int) offset & 0xffff] = true;
    }
    Map<String, Long> found = new HashMap<>();
    byte[] chunk = new byte[CHUNK];
    ByteBuffer fields = ByteBuffer.wrap(chunk).order(ByteOrder.LITTLE_ENDIAN);
    for (long start = 0; start < symbols.size(); start += CHUNK) {
      int length = (int) Math.min(CHUNK, symbols.size() - start) / SYMBOL_SIZE * SYMBOL_SIZE;
      symbols.read(start, chunk, 0, length);
      for (int at = nextLikely(chunk, 0, length, likely);
          at < length;
          at = nextLikely(chunk, at + SYMBOL_SIZE, length, likely)) {
        String name = namesByOffset.get(Integer.toUnsignedLong(fields.getInt(at)));
        int type = chunk[at + 4] & 0xf;
        if (name != null && (type == OBJECT || type == FUNCTION) && fields.getShort(at + 6) != 0) {
          found.merge(
              name, fields.getLong(at + 8), (one, other) -> one.equals(other) ? one : AMBIGUOUS);
        }
      }
    }
    found.values().removeIf(AMBIGUOUS::equals);
    return found;
  }

  /** Goes by the low bytes of a name's offset. It calls nothing, so the JIT has little to do. */
  private static int nextLikely(byte[] symbols, int from, int length, boolean[] likely) {
    int at = from;
    while (at < length && !likely[(symbols[at] & 0xff) | (symbols[at + 1] & 0xff) << 8]) {
      at += SYMBOL_SIZE;
    }
    return at;
  }
}
