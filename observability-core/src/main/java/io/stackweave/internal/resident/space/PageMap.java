package io.stackweave.internal.resident.space;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.BitSet;

/** The kernel's pagemap file, which has a word for each page. Its highest bit says "present". */
public final class PageMap implements Pages.Source, AutoCloseable {
  private final RandomAccessFile file;
  private final byte[] words = new byte[Pages.BLOCK_PAGES * Long.BYTES];

  /** Not through a channel, which would need direct memory. */
  public PageMap(Path process) throws IOException {
    file = new RandomAccessFile(process.resolve("pagemap").toFile(), "r");
  }

  @Override
  public BitSet residentFrom(long firstPage) {
    BitSet resident = new BitSet(Pages.BLOCK_PAGES);
    try {
      file.seek(firstPage * Long.BYTES);
      int count = file.read(words) / Long.BYTES;
      for (int page = 0; page < count; page++) {
        if (words[page * Long.BYTES + Long.BYTES - 1] < 0) {
          resident.set(page);
        }
      }
    } catch (IOException noSuchAddress) {
      // Then nothing is resident there.
    }
    return resident;
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
