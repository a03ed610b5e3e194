package io.stackweave.internal.symbols.bytes;

import static io.stackweave.internal.symbols.bytes.DeflateDecoder.PAGE;

import java.util.zip.DataFormatException;
import java.util.zip.Inflater;

/**
 * Deflated data from its start, through the JDK's zlib. That needs no JIT, so from cold it is
 * several times as fast as {@link DeflateDecoder}, but it cannot resume from a checkpoint.
 */
final class ZlibStream implements AutoCloseable {
  private final Bytes source;
  private final byte[] input;
  private final Inflater inflater = new Inflater(true);
  private long read;

  ZlibStream(Bytes source) {
    this.source = source;
    input = new byte[(int) Math.min(PAGE / 4, source.size())];
  }

  /** How many bytes it has given since the start. */
  long position() {
    return inflater.getBytesWritten();
  }

  void rewind() {
    inflater.reset();
    read = 0;
  }

  void next(byte[] into, int length) {
    try {
      for (int done = 0; done < length; done += inflater.inflate(into, done, length - done)) {
        if (inflater.finished() || (inflater.needsInput() && read == source.size())) {
          throw DeflateDecoder.damaged();
        }
        if (inflater.needsInput()) {
          int count = (int) Math.min(input.length, source.size() - read);
          source.read(read, input, 0, count);
          inflater.setInput(input, 0, count);
          read += count;
        }
      }
    } catch (DataFormatException e) {
      throw DeflateDecoder.damaged();
    }
  }

  @Override
  public void close() {
    inflater.end();
  }
}
