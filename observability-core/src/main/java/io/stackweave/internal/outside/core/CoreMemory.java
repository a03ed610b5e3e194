package io.stackweave.internal.outside.core;

import io.stackweave.internal.outside.core.CoreLayout.Part;
import io.stackweave.internal.symbols.bytes.BadFileException;
import io.stackweave.internal.symbols.bytes.Bytes;
import io.stackweave.walker.ProcessMemory;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The pages that a core file holds. They are read from the file as they are needed. */
final class CoreMemory implements ProcessMemory {
  private static final int PAGE = 4096;

  private final Bytes file;
  private final NavigableMap<Long, Part> parts = new TreeMap<>();

  CoreMemory(Bytes file, List<Part> loads) {
    this.file = file;
    loads.forEach(part -> parts.put(part.address(), part));
  }

  @Override
  public boolean read(long address, byte[] into, int offset, int length) {
    return read(address, into, offset, length, (at, bytes, from, count) -> false);
  }

  /**
   * Takes what the core has left out from elsewhere. A page that was cut off may have been written
   * to, so only code is taken in its place.
   */
  boolean read(long address, byte[] into, int offset, int length, ProcessMemory leftOut) {
    for (int done = 0; done < length; ) {
      long at = address + done;
      Map.Entry<Long, Part> below = parts.floorEntry(at);
      Part part = below == null ? null : below.getValue();
      int count = (int) Math.min(length - done, PAGE - (at & (PAGE - 1)));
      boolean listed = part != null && at - part.address() < part.size();
      boolean found =
          (part != null && listed && readPart(part, at, into, offset + done, count))
              || ((part == null || !listed || part.isCode())
                  && leftOut.read(at, into, offset + done, count));
      if (!found) {
        return false;
      }
      done += count;
    }
    return true;
  }

  /** How many bytes from an address on the file holds in one piece. */
  long bytesFrom(long address) {
    Map.Entry<Long, Part> below = parts.floorEntry(address);
    if (below == null) {
      return 0;
    }
    Part part = below.getValue();
    long held = Math.min(part.size(), file.size() - part.offset());
    return Math.max(0, held - (address - part.address()));
  }

  private boolean readPart(Part part, long address, byte[] into, int offset, int length) {
    try {
      file.read(part.offset() + address - part.address(), into, offset, length);
      return true;
    } catch (BadFileException cutOff) {
      return false;
    }
  }
}
