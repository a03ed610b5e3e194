package io.stackweave.internal.symbols.bytes;

/** A run of bytes that need not be on the heap. Failures are {@link BadFileException}s. */
public abstract class Bytes {
  public static final Bytes EMPTY = of(new byte[0]);

  private final long size;

  protected Bytes(long size) {
    if (size < 0) {
      throw new BadFileException("damaged: a size is negative");
    }
    this.size = size;
  }

  public static Bytes of(byte[] array) {
    return new Bytes(array.length) {
      @Override
      protected void copy(long position, byte[] into, int offset, int length) {
        System.arraycopy(array, (int) position, into, offset, length);
      }
    };
  }

  /** Copies a range that is known to be within bounds. */
  protected abstract void copy(long position, byte[] into, int offset, int length);

  public final long size() {
    return size;
  }

  public final void read(long position, byte[] into, int offset, int length) {
    check(position, length);
    copy(position, into, offset, length);
  }

  public final Bytes slice(long start, long length) {
    check(start, length);
    Bytes whole = this;
    return new Bytes(length) {
      @Override
      protected void copy(long position, byte[] into, int offset, int count) {
        whole.copy(start + position, into, offset, count);
      }
    };
  }

  public final Bytes from(long start) {
    return slice(start, size - start);
  }

  public final Cursor at(long position) {
    return new Cursor(this).seek(position);
  }

  /** Copies everything to the heap, unless there is more than the limit. */
  public final byte[] toArray(long limit) {
    if (size > Math.min(limit, 1 << 30)) {
      throw new BadFileException("holds " + size + " bytes where at most " + limit + " fit");
    }
    byte[] array = new byte[(int) size];
    copy(0, array, 0, array.length);
    return array;
  }

  final void check(long position, long length) {
    if (position < 0 || length < 0 || length > size - position) {
      throw new BadFileException(
          "truncated or damaged: " + length + " bytes at " + position + " lie outside " + size);
    }
  }
}
