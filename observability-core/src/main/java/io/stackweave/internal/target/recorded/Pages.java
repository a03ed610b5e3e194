package io.stackweave.internal.target.recorded;

import io.stackweave.walker.ProcessMemory;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Map;
import java.util.TreeMap;

/**
 * Memory that stands still: each page is kept as it was when it was first read. A walk that fills
 * it therefore sees exactly what its replay will see.
 */
final class Pages implements ProcessMemory {
  /** Smaller than the kernel's, since most reads are of a few words. */
  private static final int PAGE = 512;

  private final Map<Long, byte[]> pages = new TreeMap<>();
  private final ProcessMemory source;

  Pages(ProcessMemory source) {
    this.source = source;
  }

  static Pages readFrom(DataInput in) throws IOException {
    Pages memory = new Pages((address, into, offset, length) -> false);
    for (int count = in.readInt(); count > 0; count--) {
      byte[] page = new byte[PAGE];
      memory.pages.put(in.readLong(), page);
      in.readFully(page);
    }
    return memory;
  }

  synchronized void writeTo(DataOutput out) throws IOException {
    out.writeInt(pages.size());
    for (Map.Entry<Long, byte[]> page : pages.entrySet()) {
      out.writeLong(page.getKey());
      out.write(page.getValue());
    }
  }

  @Override
  public synchronized boolean read(long address, byte[] into, int offset, int length) {
    for (int done = 0; done < length; ) {
      long start = (address + done) & -PAGE;
      byte[] page = pages.get(start);
      if (page == null) {
        page = new byte[PAGE];
        if (!source.read(start, page, 0, PAGE)) {
          return false;
        }
        pages.put(start, page);
      }
      int from = (int) (address + done - start);
      int count = Math.min(length - done, PAGE - from);
      System.arraycopy(page, from, into, offset + done, count);
      done += count;
    }
    return true;
  }
}
