package io.stackweave.internal.output;

import io.stackweave.internal.host.room.HeapRoom;
import java.io.ByteArrayOutputStream;

/**
 * Refuses an output that could exhaust the application's heap. A small call tree can spell out to
 * gigabytes of text, and growing and copying the buffer takes up to four times its size.
 */
final class BoundedBytes extends ByteArrayOutputStream {
  private static final int SMALL_BYTES = 64 << 10;

  private final long limit = Math.min(Runtime.getRuntime().maxMemory() / 12, 1 << 30);

  @Override
  public synchronized void write(int value) {
    reserve(1);
    super.write(value);
  }

  @Override
  public synchronized void write(byte[] bytes, int offset, int length) {
    reserve(length);
    super.write(bytes, offset, length);
  }

  private void reserve(int length) {
    if ((long) count + length > limit) {
      throw new IllegalStateException(
          "The output is over "
              + (limit >> 20)
              + " MB, too much to hold in this JVM's heap; save it to a file, or choose html or"
              + " pprof, which are smaller");
    }
    if (count + length > Math.max(buf.length, SMALL_BYTES)) {
      // The new buffer, and the string or array that is made of it.
      long capacity = Math.max(2L * buf.length, (long) count + length);
      HeapRoom.require(
          3 * capacity, "Holding this output in memory", "Save it to a file, which needs less.");
    }
  }
}
