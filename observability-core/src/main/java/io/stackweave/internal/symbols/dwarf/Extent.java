package io.stackweave.internal.symbols.dwarf;

import io.stackweave.internal.symbols.bytes.Cursor;

/**
 * The length that starts a unit or a table.
 *
 * @param offsetSize 4, or 8 in 64-bit DWARF
 * @param end the position after its last byte
 */
record Extent(int offsetSize, long end) {
  static Extent read(Cursor in) {
    long length = in.u32();
    int offsetSize = length == 0xffffffffL ? 8 : 4;
    if (offsetSize == 8) {
      length = in.u64();
    }
    long start = in.position();
    long end = in.skip(length).position();
    in.seek(start);
    return new Extent(offsetSize, end);
  }
}
