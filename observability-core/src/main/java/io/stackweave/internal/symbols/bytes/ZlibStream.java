package io.stackweave.internal.symbols.bytes;

import java.nio.ByteBuffer;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;
import org.jspecify.annotations.Nullable;

/**
 * Deflated data from its start, through the JDK's zlib. That needs no JIT, so from cold it is
 * several times as fast as {@link DeflateDecoder}, but it cannot resume from a checkpoint.
 */
public final class ZlibStream implements AutoCloseable {
  private static final int INPUT = 16 << 10;
  private static final int OUTPUT = 32 << 10;

  /** A last block that holds one zero byte. */
  private static final byte[] ONE_BYTE = {1, 1, 0, -2, -1, 0};

  /**
   * All streams pass through this. While zlib works on an array no collection can start, so the JVM
   * may drop a {@code System.gc}, or fail an allocation that needs a full collection (JDK-8192647).
   */
  private static @Nullable ByteBuffer offHeap;

  private final Bytes source;
  private final byte[] input;
  private final Inflater inflater = new Inflater(true);
  private long read;
  private int used;
  private int filled;

  ZlibStream(Bytes source) {
    this.source = source;
    input = new byte[(int) Math.min(INPUT, source.size())];
  }

  /** Takes the direct memory and links the JDK's natives, either of which may be stuck later. */
  public static void prepare() {
    try (ZlibStream stream = new ZlibStream(Bytes.of(ONE_BYTE))) {
      stream.next(new byte[1], 1);
      stream.rewind();
    }
  }

  /** How many bytes it has given since the start. */
  long position() {
    return inflater.getBytesWritten();
  }

  void rewind() {
    inflater.reset();
    read = 0;
    used = filled = 0;
  }

  void next(byte[] into, int length) {
    for (int done = 0; done < length; ) {
      if (used == filled && read < source.size()) {
        filled = (int) Math.min(input.length, source.size() - read);
        source.read(read, input, 0, filled);
        read += filled;
        used = 0;
      }
      done += inflate(into, done, Math.min(OUTPUT, length - done));
    }
  }

  private int inflate(byte[] into, int offset, int most) {
    synchronized (ZlibStream.class) {
      if (offHeap == null) {
        offHeap = ByteBuffer.allocateDirect(INPUT + OUTPUT);
      }
      ByteBuffer in = offHeap.slice(0, filled - used).put(0, input, used, filled - used);
      ByteBuffer out = offHeap.slice(INPUT, most);
      inflater.setInput(in);
      try {
        int count = inflater.inflate(out);
        if (count == 0 && in.position() == 0) {
          throw DeflateDecoder.damaged();
        }
        used += in.position();
        out.get(0, into, offset, count);
        return count;
      } catch (DataFormatException e) {
        throw DeflateDecoder.damaged();
      }
    }
  }

  @Override
  public void close() {
    inflater.end();
  }
}
