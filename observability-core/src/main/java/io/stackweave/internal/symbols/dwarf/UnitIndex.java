package io.stackweave.internal.symbols.dwarf;

import io.stackweave.internal.symbols.bytes.Allowance;
import io.stackweave.internal.symbols.bytes.Cursor;
import io.stackweave.internal.symbols.bytes.Longs;
import java.util.Objects;
import java.util.TreeSet;

/** Finds the unit that describes an address, or that holds an entry. */
final class UnitIndex {
  static final long NONE = -1;

  private static final int BYTES_PER_START = 64;

  private final DebugSections sections;
  private final Allowance heap;
  private final long unitBytes;

  /** Start, end and unit. */
  private final Longs ranges;

  /** Where the units start that {@code .debug_aranges} lists; sorted. */
  private final Longs listed;

  /** Of the other units met so far. */
  private final TreeSet<Long> starts = new TreeSet<>();

  private boolean scanned;

  UnitIndex(DebugSections sections, Allowance heap, long unitBytes) {
    this.sections = sections;
    this.heap = heap;
    this.unitBytes = unitBytes;
    this.ranges = new Longs(heap);
    this.listed = new Longs(heap);
    Cursor in = sections.aranges().at(0);
    while (in.hasMore()) {
      long start = in.position();
      Extent extent = Extent.read(in);
      long unit = in.skip(2).unsigned(extent.offsetSize());
      listed.add(unit);
      in.seek(start + (extent.offsetSize() == 4 ? 16 : 32));
      while (in.position() + 16 <= extent.end()) {
        long low = in.u64();
        long length = in.u64();
        if (!RangeReader.isDiscarded(low) && length > 0) {
          ranges.add(low).add(low + length).add(unit);
        }
      }
      in.seek(extent.end());
    }
    listed.sort();
  }

  /**
   * Returns a unit's offset, or {@link #NONE}. When several claim a function that each had a copy
   * of, the linker kept the first.
   */
  long unitAt(long address) {
    for (int at = 0; at < ranges.size(); at += 3) {
      if (address >= ranges.get(at) && address < ranges.get(at + 1)) {
        return ranges.get(at + 2);
      }
    }
    return NONE;
  }

  /** Adds the units that {@code .debug_aranges} leaves out, as it does all of clang's. */
  void scan() {
    if (scanned) {
      return;
    }
    scanned = true;
    Cursor in = sections.info().at(0);
    for (long start = 0; in.seek(start).hasMore(); start = Extent.read(in).end()) {
      if (listed.search(start) < 0) {
        Unit unit = new Unit(sections, false, start, new Allowance(unitBytes));
        new RangeReader(unit, ranges).add(unit.root, start);
      }
    }
  }

  boolean isScanned() {
    return scanned;
  }

  long unitHolding(long entryOffset) {
    long start =
        Math.max(
            listedUpTo(entryOffset), Objects.requireNonNullElse(starts.floor(entryOffset), 0L));
    Cursor in = sections.info().at(start);
    for (long end = Extent.read(in).end(); end <= entryOffset; end = Extent.read(in).end()) {
      start = end;
      heap.spend(starts.add(start) ? BYTES_PER_START : 0);
      in.seek(start);
    }
    return start;
  }

  private long listedUpTo(long offset) {
    int found = listed.search(offset);
    int index = found >= 0 ? found : -found - 2;
    return index < 0 ? 0 : listed.get(index);
  }
}
