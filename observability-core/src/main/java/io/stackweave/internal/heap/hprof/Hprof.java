package io.stackweave.internal.heap.hprof;

import io.stackweave.internal.aggregate.Origin;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.heap.fold.Heaps;
import io.stackweave.internal.heap.fold.Retained;
import io.stackweave.internal.heap.scratch.MappedFile;
import io.stackweave.internal.heap.scratch.Scratch;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Instant;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;

/** Opens a heap dump, which may be gzipped. */
public final class Hprof {
  private static final String MAGIC = "JAVA PROFILE 1.0.";

  /** The text and its NUL, the size of an id, and the time. */
  private static final int ID_SIZE_AT = 19, TIME_AT = 23, HEADER = 31;

  private static final int BUFFER = 256 << 10;
  private static final long LATEST_MILLIS = Instant.parse("2200-01-01T00:00:00Z").toEpochMilli();

  private Hprof() {}

  /** Goes by the first bytes. */
  public static boolean isDump(Path path) throws IOException {
    try (FileChannel channel = FileChannel.open(path);
        InputStream in = content(channel)) {
      return isStart(new String(in.readNBytes(MAGIC.length()), StandardCharsets.ISO_8859_1));
    } catch (ZipException | EOFException notGzip) {
      return false;
    }
  }

  public static boolean isStart(String head) {
    return head.startsWith(MAGIC);
  }

  public static Recording read(Path path) throws IOException {
    return read(FileChannel.open(path), new Origin("", 0, ""), 0);
  }

  /**
   * Closes the channel. Throws {@link IllegalStateException} if nothing can be read.
   *
   * @param pauseNanos for how long the application stood still, if it was dumped for us; else 0
   */
  public static Recording read(FileChannel channel, Origin origin, long pauseNanos)
      throws IOException {
    try (MappedFile file = MappedFile.reading(channel)) {
      boolean gzipped = isGzipped(channel);
      long size = channel.size();
      return Heaps.analyze(
          () -> false,
          scratch -> {
            MappedFile bytes = gzipped ? scratch.file() : file;
            long length = gzipped ? inflate(channel, bytes, scratch) : size;
            return read(bytes, length, scratch, origin, pauseNanos);
          });
    }
  }

  private static Recording read(
      MappedFile file, long size, Scratch scratch, Origin origin, long pauseNanos) {
    int idBytes = size < HEADER ? 0 : Integer.reverseBytes(file.getInt(ID_SIZE_AT));
    if (idBytes != Integer.BYTES && idBytes != Long.BYTES) {
      throw new IllegalStateException("The heap dump's header is damaged; copy the file again");
    }
    HprofBytes in = new HprofBytes(file, size, idBytes);
    HprofIndex index = new HprofIndex(in, HEADER, scratch);
    if (index.objectCount == 0) {
      throw new IllegalStateException(
          "The heap dump is cut short or damaged before its first object; copy the file again");
    }
    long millis = in.u8(TIME_AT);
    Instant time = Instant.ofEpochMilli(millis > 0 && millis < LATEST_MILLIS ? millis : 0);
    return new Retained(new HprofHeap(in, index, scratch), scratch)
        .record(new Retained.Taking(origin, time, pauseNanos, 1, ""));
  }

  /** Returns how many bytes there were before the end, or before the damage. */
  private static long inflate(FileChannel channel, MappedFile into, Scratch scratch) {
    long size = 0;
    byte[] buffer = new byte[BUFFER];
    try {
      InputStream in = content(channel);
      for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
        into.write(size, buffer, count);
        size += count;
        scratch.check();
      }
    } catch (ZipException | EOFException cutShort) {
      // The index finds that the dump has no end.
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return size;
  }

  private static InputStream content(FileChannel channel) throws IOException {
    InputStream in = Channels.newInputStream(channel);
    return isGzipped(channel) ? new GZIPInputStream(in, BUFFER) : in;
  }

  private static boolean isGzipped(FileChannel channel) throws IOException {
    ByteBuffer head = ByteBuffer.allocate(Short.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    return channel.read(head, 0) == Short.BYTES && head.getChar(0) == GZIPInputStream.GZIP_MAGIC;
  }
}
