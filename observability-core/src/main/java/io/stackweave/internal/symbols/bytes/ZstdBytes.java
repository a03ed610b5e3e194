package io.stackweave.internal.symbols.bytes;

import io.airlift.compress.zstd.ZstdInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Data that zstd has compressed. Its decoder cannot resume in the middle, so the first read unpacks
 * everything: to the heap, or if that is too much to a nameless file.
 *
 * <p>Only a command may use this. The decoder works through {@code sun.misc.Unsafe}, for which JDK
 * 24 warns, and with which a fault in it could crash an application.
 */
public final class ZstdBytes extends Bytes {
  private static final long LARGEST = 4L << 30;

  /** A debug file has several sections, which must leave room for its indexes. */
  private static final int PARTS_OF_ALLOWANCE = 4;

  private final Bytes frames;
  private final Allowance heap;
  private @Nullable Bytes unpacked;

  public ZstdBytes(Bytes frames, long size, Allowance heap) {
    super(size);
    if (size > LARGEST) {
      throw new BadFileException("compressed data claims to hold more than 4 GB");
    }
    this.frames = frames;
    this.heap = heap;
  }

  @Override
  protected synchronized void copy(long position, byte[] into, int offset, int length) {
    if (unpacked == null) {
      unpacked = unpack();
    }
    unpacked.read(position, into, offset, length);
  }

  private Bytes unpack() {
    try (InputStream in = new ZstdInputStream(packed())) {
      Bytes all = size() <= heap.left() / PARTS_OF_ALLOWANCE ? toHeap(in) : toDisk(in);
      if (all.size() != size() || in.read() >= 0) {
        throw new BadFileException("damaged: zstd data has another size than its header says");
      }
      return all;
    } catch (BadFileException e) {
      throw e;
    } catch (IOException | RuntimeException | LinkageError e) {
      throw new BadFileException("cannot unpack zstd data: " + e.getMessage());
    }
  }

  private Bytes toHeap(InputStream in) throws IOException {
    heap.spend(size());
    byte[] all = new byte[(int) size()];
    return Bytes.of(all).slice(0, in.readNBytes(all, 0, all.length));
  }

  private Bytes toDisk(InputStream in) throws IOException {
    Path file = Files.createTempFile(folderOnDisk(), "stackweave", ".dwarf");
    try {
      file.toFile().deleteOnExit();
      try (OutputStream out = Files.newOutputStream(file)) {
        byte[] chunk = new byte[64 << 10];
        for (long left = size(); left > 0; left -= chunk.length) {
          out.write(chunk, 0, in.readNBytes(chunk, 0, (int) Math.min(left, chunk.length)));
        }
      }
      // The JDK closes it once nothing refers to it.
      return FileBytes.open(file);
    } finally {
      Files.delete(file);
    }
  }

  /** A tmpfs would take the memory of the application's container. */
  private Path folderOnDisk() throws IOException {
    for (String name : List.of(System.getProperty("java.io.tmpdir"), "/var/tmp")) {
      Path folder = Path.of(name);
      if (Files.isWritable(folder)
          && folder.toFile().getUsableSpace() / 2 > size()
          && !Files.getFileStore(folder).type().equals("tmpfs")) {
        return folder;
      }
    }
    throw new IOException("no temporary folder on a disk has room for " + size() + " bytes");
  }

  private InputStream packed() {
    return new InputStream() {
      private long position;

      @Override
      public int read() {
        return position < frames.size() ? frames.at(position++).u8() : -1;
      }

      @Override
      public int read(byte[] into, int offset, int length) {
        int count = (int) Math.min(length, frames.size() - position);
        frames.read(position, into, offset, count);
        position += count;
        return count == 0 && length > 0 ? -1 : count;
      }
    };
  }
}
