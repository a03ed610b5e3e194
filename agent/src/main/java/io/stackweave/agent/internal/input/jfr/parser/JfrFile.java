package io.stackweave.agent.internal.input.jfr.parser;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The chunks of a file that can be read, and an account of the rest. It takes little heap. */
public final class JfrFile {
  private static final int MAGIC = 0x464c5200;
  private static final int MOST_CHUNKS = 20_000;

  private final List<Chunk> chunks = new ArrayList<>();
  private final FileChannel channel;
  private final long size;
  private long unreadBytes;
  private boolean unfinished;

  /** Throws {@link IllegalStateException}, with a message for the user, past a limit. */
  public JfrFile(Path path) throws IOException {
    try (FileChannel opened = FileChannel.open(path)) {
      channel = opened;
      size = channel.size();
      long at = 0;
      for (int count = 0; at < size; count++) {
        if (count == MOST_CHUNKS) {
          throw new IllegalStateException(
              "it has more than " + MOST_CHUNKS + " chunks; split it with jfr disassemble");
        }
        at = readChunk(at);
      }
    }
  }

  /** JDK 9 and 10 wrote version 1, which differs in its names alone. */
  public static boolean readsVersion(int major) {
    return major == 1 || major == 2;
  }

  public List<Chunk> chunks() {
    return chunks;
  }

  /** What was left out so far, each as the end of a sentence. */
  public List<String> skipped() {
    List<String> skipped = new ArrayList<>();
    if (unfinished) {
      skipped.add("what the JVM had not yet flushed, since it was killed or is still recording");
    }
    if (unreadBytes > 0) {
      skipped.add(
          String.format(
              Locale.ROOT,
              "%,d of its %,d bytes, which are damaged, cut short or unfinished",
              unreadBytes,
              size));
    }
    long records = chunks.stream().mapToLong(chunk -> chunk.damagedRecords.size()).sum();
    if (records > 0) {
      skipped.add("damaged records: " + records);
    }
    return skipped;
  }

  /** Returns where the next one begins. */
  private long readChunk(long at) throws IOException {
    long declared = sizeOfChunk(at);
    long end = at + declared;
    boolean whole = declared >= Chunk.HEADER_BYTES && declared <= size - at;
    // A file that was cut short, or left by a killed JVM, may have been joined with another.
    long next = whole && (end == size || sizeOfChunk(end) >= 0) ? end : nextChunk(at + 1);
    long length = whole ? Math.min(declared, next - at) : next - at;
    if (length > Integer.MAX_VALUE) {
      throw new IllegalStateException("it has a chunk of more than 2 GB; record smaller chunks");
    }
    unreadBytes += next - at;
    try {
      Chunk chunk =
          new Chunk(map(at, length), chunks.isEmpty() ? null : chunks.get(chunks.size() - 1));
      // Without its constants, which some writers leave to the end, no sample has a stack.
      if (chunk.end == declared || chunk.hasStacks()) {
        chunks.add(chunk);
        unreadBytes -= chunk.end;
        unfinished |= chunk.isUnfinished();
      }
    } catch (IndexOutOfBoundsException unreadable) {
      // All its bytes stay counted as left out.
    }
    return next;
  }

  /** What its header says, or -1 if no chunk begins here. */
  private long sizeOfChunk(long at) throws IOException {
    ByteBuffer header = ByteBuffer.allocate(Chunk.SIZE_AT + Long.BYTES);
    boolean begins = channel.read(header, at) == header.capacity() && beginsChunk(header, 0);
    return begins ? Math.max(0, header.getLong(Chunk.SIZE_AT)) : -1;
  }

  private long nextChunk(long from) throws IOException {
    ByteBuffer window = ByteBuffer.allocate(64 << 10);
    for (long start = from; start < size; start += window.capacity() - Chunk.HEADER_BYTES) {
      int read = channel.read(window.clear(), start);
      for (int at = 0; at + Chunk.HEADER_BYTES <= read; at++) {
        // The JDK keeps a copy of the header among the constants of each flush, as an array.
        if (beginsChunk(window, at) && !followsItsLength(start + at)) {
          return start + at;
        }
      }
    }
    return size;
  }

  private boolean followsItsLength(long at) throws IOException {
    ByteBuffer length = ByteBuffer.allocate(1);
    return channel.read(length, at - 1) == 1 && length.get(0) == Chunk.HEADER_BYTES;
  }

  private static boolean beginsChunk(ByteBuffer bytes, int at) {
    return bytes.getInt(at) == MAGIC && readsVersion(bytes.getShort(at + Integer.BYTES));
  }

  private ByteBuffer map(long at, long length) throws IOException {
    return channel.map(FileChannel.MapMode.READ_ONLY, at, length);
  }
}
