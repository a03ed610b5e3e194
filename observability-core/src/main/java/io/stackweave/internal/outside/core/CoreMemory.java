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
  private static final int GUARD_BYTES = 256 << 10;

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

  /** Whether the file has lost an address, and it is not merely on a guard page. */
  boolean isCutOff(long address) {
    return bytesFrom(pastGuard(address)) == 0;
  }

  /**
   * A stack, as far as the file holds it. After an overflow it begins on a guard page, which is
   * another mapping, and is left out if it was never written to.
   *
   * @param exact whether the length is known to stay within the stack, and so may span mappings
   */
  byte[] stackFrom(long start, int length, boolean exact) {
    long first = pastGuard(start);
    long end = first + bytesFrom(first);
    while (exact && end - start < length && bytesFrom(end) > 0) {
      end += bytesFrom(end);
    }
    int size = (int) Math.min(length, end - start);
    int blank = (int) (first - start);
    if (size <= blank) {
      return new byte[0];
    }
    byte[] stack = new byte[size];
    return read(first, stack, blank, size - blank) ? stack : new byte[0];
  }

  private long pastGuard(long address) {
    Map.Entry<Long, Part> below = parts.floorEntry(address);
    Long above = parts.higherKey(address);
    boolean listed = below != null && address - below.getKey() < below.getValue().size();
    return listed || above == null || address <= 0 || above - address > GUARD_BYTES
        ? address
        : above;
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
