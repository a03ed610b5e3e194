package io.stackweave.examples.nativework;

import com.sun.jna.Memory;
import com.sun.jna.Pointer;
import java.util.stream.IntStream;
import java.util.zip.Deflater;

/**
 * Orders a log's blocks by how well they compress. Java calls C's {@code qsort}, which calls Java
 * back, which calls zlib.
 */
final class Index implements Libc.Comparison {
  private static final int BLOCK = 16 << 10;

  private final byte[] log;
  private final Deflater deflater = new Deflater();
  private final byte[] scratch = new byte[2 * BLOCK];

  Index(byte[] log) {
    this.log = log;
  }

  int[] sort() {
    int count = log.length / BLOCK;
    try (Memory blocks = new Memory((long) count * Integer.BYTES)) {
      blocks.write(0, IntStream.range(0, count).toArray(), 0, count);
      Libc.qsort(blocks, count, Integer.BYTES, this);
      return blocks.getIntArray(0, count);
    }
  }

  @Override
  public int invoke(Pointer left, Pointer right) {
    return Integer.compare(compressedSize(left.getInt(0)), compressedSize(right.getInt(0)));
  }

  private int compressedSize(int block) {
    deflater.reset();
    deflater.setInput(log, block * BLOCK, BLOCK);
    deflater.finish();
    return deflater.deflate(scratch);
  }
}
