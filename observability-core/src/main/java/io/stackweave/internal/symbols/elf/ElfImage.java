package io.stackweave.internal.symbols.elf;

import io.stackweave.internal.symbols.bytes.Allowance;
import io.stackweave.internal.symbols.bytes.BadFileException;
import io.stackweave.internal.symbols.bytes.Bytes;
import io.stackweave.internal.symbols.bytes.Cursor;
import io.stackweave.internal.target.LoadedModule;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A module as the loader mapped it: segments and dynamic symbols, but no sections. */
public final class ElfImage {
  private static final int PAGE = 4096;
  private static final int CHUNK = 64 << 10;
  private static final long DT_HASH = 4;
  private static final long DT_STRTAB = 5;
  private static final long DT_SYMTAB = 6;
  private static final long DT_STRSZ = 10;
  private static final long DT_SONAME = 14;
  private static final long DT_GNU_HASH = 0x6ffffef5;

  private final LoadedModule module;
  private final List<Segment> segments;

  public ElfImage(LoadedModule module) {
    this.module = module;
    this.segments = Segment.readAll(memory(module.base(), PAGE));
  }

  /** Whether every constant segment, which is all code and dynamic names, equals the file's. */
  public boolean wasLoadedFrom(Bytes file) {
    byte[] mapped = new byte[CHUNK];
    byte[] stored = new byte[CHUNK];
    boolean compared = false;
    for (Segment segment : segments) {
      if (!segment.isConstant()) {
        continue;
      }
      if (segment.size() > file.size() - segment.offset()) {
        return false;
      }
      Bytes memory = contents(segment);
      for (long at = 0; at < segment.size(); at += CHUNK) {
        int length = (int) Math.min(CHUNK, segment.size() - at);
        memory.read(at, mapped, 0, length);
        file.read(segment.offset() + at, stored, 0, length);
        if (!Arrays.equals(mapped, 0, length, stored, 0, length)) {
          return false;
        }
        compared = true;
      }
    }
    return compared;
  }

  /** Whether a file has the same first page, which holds the build id and every part's size. */
  public boolean startsLike(Bytes file) {
    return Arrays.equals(
        memory(module.base(), PAGE).toArray(PAGE), file.slice(0, PAGE).toArray(PAGE));
  }

  /** The link-time addresses of those of the names that it exports. */
  public Map<String, Long> exports(Set<String> names) {
    return SymbolSearch.find(symbols(), strings(), names);
  }

  public Optional<String> soname() {
    return dynamic(DT_SONAME).map(offset -> table(DT_STRTAB).at(offset).string());
  }

  /** Copies the dynamic symbols, since the module may be unloaded at any time. */
  public Optional<SymbolTable> dynamicSymbols(Allowance heap) {
    if (dynamic(DT_SYMTAB).isEmpty()) {
      return Optional.empty();
    }
    Bytes symbols = symbols();
    Bytes strings = strings();
    heap.spend(symbols.size() + strings.size());
    return Optional.of(
        new SymbolTable(
            Bytes.of(symbols.toArray(symbols.size())),
            Bytes.of(strings.toArray(strings.size())),
            module.base() - module.bias(),
            heap));
  }

  private Bytes symbols() {
    return table(DT_SYMTAB).slice(0, symbolCount() * SymbolTable.ENTRY_SIZE);
  }

  private Bytes strings() {
    return table(DT_STRTAB).slice(0, dynamic(DT_STRSZ).orElse(0L));
  }

  /** Only the hash tables tell. In GNU's, the last symbol ends the chain that starts last. */
  private long symbolCount() {
    if (dynamic(DT_HASH).isPresent()) {
      return table(DT_HASH).at(4).u32();
    }
    Cursor in = table(DT_GNU_HASH).at(0);
    long buckets = in.u32();
    long firstHashed = in.u32();
    long bloomWords = in.u32();
    in.skip(4 + 8 * bloomWords);
    long last = 0;
    for (long i = 0; i < buckets; i++) {
      last = Math.max(last, in.u32());
    }
    if (last < firstHashed) {
      return firstHashed;
    }
    in.skip(4 * (last - firstHashed));
    while ((in.u32() & 1) == 0) {
      last++;
    }
    return last + 1;
  }

  private Optional<Long> dynamic(long wanted) {
    for (Segment segment : segments) {
      Cursor in = (segment.type() == Segment.DYNAMIC ? contents(segment) : Bytes.EMPTY).at(0);
      while (in.hasMore()) {
        long tag = in.u64();
        long value = in.u64();
        if (tag == wanted) {
          return Optional.of(value);
        }
        if (tag == 0) {
          break;
        }
      }
    }
    return Optional.empty();
  }

  /** glibc relocates these pointers in place, except in the vDSO; musl never does. */
  private Bytes table(long tag) {
    long pointer = dynamic(tag).orElse(-1L);
    for (long address : new long[] {pointer - module.bias(), pointer}) {
      for (Segment segment : segments) {
        long offset = address - segment.address();
        if (segment.type() == Segment.LOAD && offset >= 0 && offset < segment.size()) {
          return contents(segment).from(offset);
        }
      }
    }
    throw new BadFileException("damaged: a dynamic table lies outside the image");
  }

  private Bytes contents(Segment segment) {
    return memory(module.bias() + segment.address(), segment.size());
  }

  private Bytes memory(long address, long size) {
    return new Bytes(size) {
      @Override
      protected void copy(long position, byte[] into, int offset, int length) {
        if (!module.image().read(address + position, into, offset, length)) {
          throw new BadFileException("the module is no longer in memory");
        }
      }
    };
  }
}
