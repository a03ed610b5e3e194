package io.stackweave.internal.symbols.elf;

import io.stackweave.internal.symbols.bytes.BadFileException;
import io.stackweave.internal.symbols.bytes.Bytes;
import io.stackweave.internal.symbols.bytes.Cursor;
import java.util.ArrayList;
import java.util.List;

/**
 * A program header.
 *
 * @param address at link time
 * @param size in the file
 */
public record Segment(long type, long flags, long offset, long address, long size) {
  static final int LOAD = 1;
  static final int DYNAMIC = 2;
  static final int NOTE = 4;

  private static final int HEADER_SIZE = 56;
  private static final int WRITABLE = 2;

  /** Reads the program headers of a file or image that starts with the ELF header. */
  static List<Segment> readAll(Bytes elf) {
    Cursor in = elf.at(0);
    if (in.u32() != 0x464c457f || in.u8() != 2 || in.u8() != 1) {
      throw new BadFileException("not a 64-bit little-endian ELF file");
    }
    long table = in.seek(32).u64();
    int count = in.seek(56).u16();
    List<Segment> segments = new ArrayList<>();
    for (long i = 0; i < Math.min(count, 256); i++) {
      in.seek(table + i * HEADER_SIZE);
      segments.add(new Segment(in.u32(), in.u32(), in.u64(), in.u64(), in.skip(8).u64()));
    }
    return segments;
  }

  /** Whether the loader maps these bytes and leaves them as they are in the file. */
  boolean isConstant() {
    return type == LOAD && (flags & WRITABLE) == 0;
  }
}
