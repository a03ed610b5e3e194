package io.stackweave.internal.outside.core;

import io.stackweave.internal.arch.Architecture;
import io.stackweave.internal.arch.all.Architectures;
import io.stackweave.internal.symbols.bytes.BadFileException;
import io.stackweave.internal.symbols.bytes.Bytes;
import io.stackweave.internal.symbols.bytes.Cursor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * What a core's ELF header and program headers say.
 *
 * @param wholeSize how long the file would be if nothing were cut off
 */
record CoreLayout(Architecture architecture, List<Part> loads, List<Part> notes, long wholeSize) {
  private static final int HEADER_BYTES = 64;
  private static final int PROGRAM_HEADER_BYTES = 56;
  private static final long ELF_MAGIC = 0x464c457f;
  private static final int CLASS_64_LITTLE_ENDIAN = 0x0102;
  private static final int ET_CORE = 4;
  private static final int PT_LOAD = 1, PT_NOTE = 4;
  private static final int PF_X = 1;

  /** Says that the true count is in the first section header. */
  private static final int PN_XNUM = 0xffff;

  /** The kernel allows a process 65,530 mappings by default. */
  private static final int MAX_PARTS = 1 << 20;

  private static final long MAX_SIZE = 1L << 56;

  /** Collectors of cores compress them. By the first two bytes. */
  private static final Map<Integer, String> COMPRESSORS =
      Map.of(0x8b1f, "gzip", 0xb528, "zstd", 0x2204, "lz4", 0x37fd, "xz");

  /** The bytes at {@code offset} in the file, which for a load are memory from {@code address}. */
  record Part(long offset, long size, long address, boolean isCode) {}

  static CoreLayout read(Bytes file) {
    checkKind(file);
    Cursor in = file.at(18);
    int machine = in.u16();
    Architecture architecture =
        Architectures.ofElfMachine(machine)
            .orElseThrow(
                () ->
                    new BadFileException(
                        "it is of a processor other than " + Architectures.names()));
    long table = in.seek(32).u64();
    long sections = in.u64();
    long count = in.seek(56).u16();
    count = count == PN_XNUM ? file.at(sections + 44).u32() : count;
    if (count > MAX_PARTS || table < 0 || count * PROGRAM_HEADER_BYTES > file.size() - table) {
      throw new BadFileException("it is truncated or damaged within its table of contents");
    }
    List<Part> loads = new ArrayList<>();
    List<Part> notes = new ArrayList<>();
    long wholeSize = 0;
    for (long i = 0; i < count; i++) {
      long type = in.seek(table + i * PROGRAM_HEADER_BYTES).u32();
      boolean isCode = (in.u32() & PF_X) != 0;
      long offset = in.u64();
      long address = in.u64();
      long size = in.skip(8).u64();
      if ((type == PT_LOAD || type == PT_NOTE) && size > 0 && isSane(offset | address | size)) {
        (type == PT_LOAD ? loads : notes).add(new Part(offset, size, address, isCode));
        wholeSize = Math.max(wholeSize, offset + size);
      }
    }
    return new CoreLayout(architecture, loads, notes, wholeSize);
  }

  /** Whether an address or a size is small enough for sums of them not to overflow. */
  static boolean isSane(long value) {
    return value >= 0 && value < MAX_SIZE;
  }

  private static void checkKind(Bytes file) {
    String compressor = file.size() < 2 ? null : COMPRESSORS.get(file.at(0).u16());
    if (compressor != null) {
      throw new BadFileException("it is compressed; unpack it first, with " + compressor + " -d");
    }
    if (file.size() < HEADER_BYTES || file.at(0).u32() != ELF_MAGIC) {
      throw new BadFileException(file.size() == 0 ? "it is empty" : "it is not an ELF file");
    }
    if (file.at(4).u16() != CLASS_64_LITTLE_ENDIAN) {
      throw new BadFileException("it is not of a 64-bit, little-endian processor");
    }
    if (file.at(16).u16() != ET_CORE) {
      throw new BadFileException("it is a program or a library");
    }
  }
}
