package io.stackweave.internal.resident.space;

import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

/** Which pages of a process are resident. Each block of them is asked about once. */
public final class Pages {
  static final int BLOCK_PAGES = 512;

  private final int shift;
  private final Source source;
  private final Map<Long, BitSet> blocks = new HashMap<>();
  private long lastBlock = -1;
  private BitSet last = new BitSet();

  /** Tells of {@link #BLOCK_PAGES} pages. */
  public interface Source {
    /** For where the kernel does not tell. */
    Source ALL =
        firstPage -> {
          BitSet all = new BitSet();
          all.set(0, BLOCK_PAGES);
          return all;
        };

    BitSet residentFrom(long firstPage);
  }

  public Pages(int pageBytes, Source source) {
    shift = Integer.numberOfTrailingZeros(pageBytes);
    this.source = source;
  }

  /** Whether it knows of single pages. */
  public boolean areKnown() {
    return source != Source.ALL;
  }

  public int pageBytes() {
    return 1 << shift;
  }

  public boolean isResident(long address) {
    long page = address >>> shift;
    return block(page).get((int) (page % BLOCK_PAGES));
  }

  /** For what is known to be resident, though the source does not say so. */
  public void markResident(Range range) {
    for (long page = range.start() >>> shift; page << shift < range.end(); page++) {
      block(page).set((int) (page % BLOCK_PAGES));
    }
  }

  /** The first resident page that begins in a range; the range's end if there is none. */
  public long next(long start, long end) {
    for (long page = (start + pageBytes() - 1) >>> shift; page << shift < end; ) {
      int index = (int) (page % BLOCK_PAGES);
      int found = block(page).nextSetBit(index);
      if (found >= 0) {
        return Math.min(end, (page + found - index) << shift);
      }
      page += BLOCK_PAGES - index;
    }
    return end;
  }

  /** How many bytes of a range lie on resident pages. */
  public long bytes(long start, long end) {
    long bytes = 0;
    for (long page = next(start & -pageBytes(), end); page < end; page = next(page + 1, end)) {
      bytes += Math.min(end, page + pageBytes()) - Math.max(start, page);
    }
    return bytes;
  }

  private BitSet block(long page) {
    if (page / BLOCK_PAGES != lastBlock) {
      lastBlock = page / BLOCK_PAGES;
      last = blocks.computeIfAbsent(lastBlock, block -> source.residentFrom(block * BLOCK_PAGES));
    }
    return last;
  }
}
