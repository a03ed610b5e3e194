package io.stackweave.internal.resident.space;

import io.stackweave.internal.target.Unreadable;
import io.stackweave.walker.ProcessMemory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Reads only resident pages, since to read another would bring it in from swap or from its file.
 * The last few pages are kept.
 */
public final class ResidentWords implements ProcessMemory {
  public static final int PAGE = 4096;
  private static final int KEPT = 16;

  private final ProcessMemory process;
  private final Pages pages;
  private final ByteBuffer kept = ByteBuffer.allocate(KEPT * PAGE).order(ByteOrder.LITTLE_ENDIAN);
  private final long[] addresses = new long[KEPT];
  private long reads;

  public ResidentWords(ProcessMemory process, Pages pages) {
    this.process = process;
    this.pages = pages;
  }

  @Override
  public boolean read(long address, byte[] into, int offset, int length) {
    reads++;
    return address > 0
        && pages.isResident(address)
        && pages.isResident(address + length - 1)
        && process.read(address, into, offset, length);
  }

  /** An aligned word. Throws {@link Unreadable}. */
  public long word(long address) {
    long page = address & -PAGE;
    int slot = (int) (page / PAGE) & (KEPT - 1);
    if (page <= 0 || address % Long.BYTES != 0) {
      throw new Unreadable();
    }
    if (addresses[slot] != page) {
      addresses[slot] = 0;
      if (!read(page, kept.array(), slot * PAGE, PAGE)) {
        throw new Unreadable();
      }
      addresses[slot] = page;
    }
    return kept.getLong(slot * PAGE + (int) (address - page));
  }

  /** As {@link #word}, with 0 for what cannot be read. */
  public long wordOrZero(long address) {
    try {
      return address > 0 && pages.isResident(address) ? word(address) : 0;
    } catch (Unreadable unmapped) {
      return 0;
    }
  }

  /** Makes later reads see the process as it is then. */
  public void forget() {
    Arrays.fill(addresses, 0);
  }

  /** How often the process has been asked, which is what takes the time. */
  public long reads() {
    return reads;
  }
}
