package io.stackweave.internal.symbols.bytes;

import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;

/** Reads little-endian values through a window, which grows while the reading is sequential. */
public final class Cursor {
  private static final int FIRST_WINDOW = 256;
  private static final int LARGEST_WINDOW = 16 << 10;
  private static final int LONGEST_STRING = 64 << 10;

  private final Bytes bytes;
  private byte[] window = new byte[FIRST_WINDOW];
  private long windowStart;
  private int next;
  private int filled;

  Cursor(Bytes bytes) {
    this.bytes = bytes;
  }

  public long position() {
    return windowStart + next;
  }

  public boolean hasMore() {
    return position() < bytes.size();
  }

  public Cursor seek(long position) {
    if (position >= windowStart && position <= windowStart + filled) {
      next = (int) (position - windowStart);
    } else {
      bytes.check(position, 0);
      windowStart = position;
      next = 0;
      filled = 0;
    }
    return this;
  }

  /** Moves forward, and never back, so that no damaged length can make a loop. */
  public Cursor skip(long count) {
    bytes.check(position(), count);
    return seek(position() + count);
  }

  public int u8() {
    if (next == filled) {
      refill();
    }
    return window[next++] & 0xff;
  }

  public int u16() {
    return u8() | u8() << 8;
  }

  public long u32() {
    return unsigned(4);
  }

  public long u64() {
    return unsigned(8);
  }

  public long unsigned(int byteCount) {
    long value = 0;
    for (int i = 0; i < byteCount; i++) {
      value |= (long) u8() << (8 * i);
    }
    return value;
  }

  public long uleb() {
    long value = 0;
    for (int shift = 0; shift < 70; shift += 7) {
      int part = u8();
      value |= (part & 0x7fL) << shift;
      if (part < 0x80) {
        return value;
      }
    }
    throw new BadFileException("damaged: a number has more than 64 bits");
  }

  public long sleb() {
    long start = position();
    long value = uleb();
    long unused = Math.max(0, 64 - 7 * (position() - start));
    return value << unused >> unused;
  }

  public byte[] bytes(int count) {
    byte[] taken = new byte[count];
    for (int done = 0; done < count; ) {
      if (next == filled) {
        refill();
      }
      int length = Math.min(count - done, filled - next);
      System.arraycopy(window, next, taken, done, length);
      next += length;
      done += length;
    }
    return taken;
  }

  /** Reads UTF-8 up to a zero byte. */
  public String string() {
    ByteArrayOutputStream text = new ByteArrayOutputStream(64);
    for (int part = u8(); part != 0; part = u8()) {
      if (text.size() == LONGEST_STRING) {
        throw new BadFileException("damaged: a name is longer than 64 KB");
      }
      text.write(part);
    }
    return text.toString(StandardCharsets.UTF_8);
  }

  public void skipString() {
    while (u8() != 0) {}
  }

  private void refill() {
    long position = position();
    bytes.check(position, 1);
    if (filled == window.length && filled < LARGEST_WINDOW) {
      window = new byte[filled * 4];
    }
    windowStart = position;
    next = 0;
    filled = 0;
    int length = (int) Math.min(window.length, bytes.size() - position);
    bytes.read(position, window, 0, length);
    filled = length;
  }
}
