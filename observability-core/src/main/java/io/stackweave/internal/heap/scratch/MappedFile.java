package io.stackweave.internal.heap.scratch;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A file of any size as little-endian memory, mapped piece by piece. For one thread. */
public final class MappedFile implements AutoCloseable {
  private static final int PIECE_BITS = 26;
  private static final int PIECE_MASK = (1 << PIECE_BITS) - 1;

  private final FileChannel channel;
  private final boolean temporary;
  private @Nullable ByteBuffer[] pieces = new ByteBuffer[0];

  MappedFile(FileChannel channel, boolean temporary) {
    this.channel = channel;
    this.temporary = temporary;
  }

  /** Somebody's file, to be read only, and only below its size. Closing it closes the channel. */
  public static MappedFile reading(FileChannel channel) {
    return new MappedFile(channel, false);
  }

  public byte getByte(long at) {
    return piece(at).get((int) at & PIECE_MASK);
  }

  public int getInt(long at) {
    return piece(at).getInt((int) at & PIECE_MASK);
  }

  public long getLong(long at) {
    return piece(at).getLong((int) at & PIECE_MASK);
  }

  /** The place must be aligned, as for {@link #putLong}. */
  public void putInt(long at, int value) {
    piece(at).putInt((int) at & PIECE_MASK, value);
  }

  public void putLong(long at, long value) {
    piece(at).putLong((int) at & PIECE_MASK, value);
  }

  public void addLong(long at, long value) {
    putLong(at, getLong(at) + value);
  }

  public void read(long at, byte[] into, int offset, int length) {
    for (int done = 0; done < length; ) {
      int from = (int) (at + done) & PIECE_MASK;
      int count = Math.min(length - done, PIECE_MASK + 1 - from);
      piece(at + done).get(from, into, offset + done, count);
      done += count;
    }
  }

  /** By a system call, which costs less than a fault for each page. */
  public void write(long at, byte[] bytes, int length) {
    try {
      for (ByteBuffer left = ByteBuffer.wrap(bytes, 0, length); left.hasRemaining(); ) {
        channel.write(left, at + left.position());
      }
    } catch (IOException e) {
      throw failure(e);
    }
  }

  /** Java unmaps nothing before a collection, so a temporary file's pages are cut off. */
  @Override
  public void close() {
    pieces = new ByteBuffer[0];
    try (channel) {
      if (temporary && channel.isOpen()) {
        channel.truncate(0);
      }
    } catch (IOException stillMapped) {
      // The pages then go with the mapping.
    }
  }

  private ByteBuffer piece(long at) {
    int index = (int) (at >>> PIECE_BITS);
    ByteBuffer piece = index < pieces.length ? pieces[index] : null;
    return piece == null ? map(index) : piece;
  }

  /** Pieces overlap by a word, so that no number lies in two. */
  private ByteBuffer map(int index) {
    if (index >= pieces.length) {
      pieces = Arrays.copyOf(pieces, 2 * index + 1);
    }
    long start = (long) index << PIECE_BITS;
    long size = PIECE_MASK + 1L + Long.BYTES;
    try {
      ByteBuffer piece =
          temporary
              ? channel.map(FileChannel.MapMode.READ_WRITE, start, size)
              : channel.map(
                  FileChannel.MapMode.READ_ONLY, start, Math.min(size, channel.size() - start));
      pieces[index] = piece.order(ByteOrder.LITTLE_ENDIAN);
      return piece;
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private static IllegalStateException failure(IOException cause) {
    return new IllegalStateException(
        "A file for the heap's graph cannot be used: "
            + cause.getMessage()
            + ". Set TMPDIR to a folder on a local disk with room.",
        cause);
  }
}
