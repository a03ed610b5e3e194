package io.stackweave.internal.heap.hprof;

import io.stackweave.internal.heap.scratch.MappedFile;
import io.stackweave.internal.target.Unreadable;

/** The bytes of a heap dump, which are big-endian. Reading beyond the end is {@link Unreadable}. */
final class HprofBytes {
  static final int OBJECT = 2;
  private static final int MAX_TEXT = 2048;

  /** By the number of a basic type; 0 if there is no such type. */
  private static final int[] SIZES = {0, 0, 0, 0, 1, 2, 4, 8, 1, 2, 4, 8};

  private final MappedFile file;
  final long size;
  final int idBytes;

  HprofBytes(MappedFile file, long size, int idBytes) {
    this.file = file;
    this.size = size;
    this.idBytes = idBytes;
  }

  int u1(long at) {
    return file.getByte(checked(at, 1)) & 0xff;
  }

  int u2(long at) {
    return u1(at) << 8 | u1(at + 1);
  }

  long u4(long at) {
    return Integer.toUnsignedLong(Integer.reverseBytes(file.getInt(checked(at, 4))));
  }

  long u8(long at) {
    return Long.reverseBytes(file.getLong(checked(at, 8)));
  }

  long id(long at) {
    return idBytes == Long.BYTES ? u8(at) : u4(at);
  }

  /** No more than any name needs. */
  byte[] text(long at, long length) {
    byte[] text = new byte[(int) Math.max(0, Math.min(length, MAX_TEXT))];
    file.read(checked(at, text.length), text, 0, text.length);
    return text;
  }

  int sizeOf(int basicType) {
    int bytes = basicType == OBJECT ? idBytes : basicType < SIZES.length ? SIZES[basicType] : 0;
    return Unreadable.within(bytes, 1, Long.BYTES);
  }

  private long checked(long at, int length) {
    if (at < 0 || at > size - length) {
      throw new Unreadable();
    }
    return at;
  }
}
