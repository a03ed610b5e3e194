package io.stackweave.internal.resident.owners;

import static io.stackweave.internal.resident.space.ResidentWords.PAGE;

import io.stackweave.internal.resident.account.Part;
import io.stackweave.internal.resident.space.AddressSpace;
import io.stackweave.internal.resident.space.Area;
import io.stackweave.internal.resident.space.Range;
import io.stackweave.internal.resident.space.ResidentWords;
import io.stackweave.internal.target.CLibrary;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The memory of glibc's {@code malloc}: its arenas, and the large blocks that it maps singly. */
final class GlibcMalloc {
  /** Each arena but the first grows by heaps of this size, which are aligned to it. */
  private static final long HEAP_BYTES = 64 << 20;

  private static final int MAX_HEAP_HEADER = 64;
  private static final long IS_MAPPED = 2;

  /** Pages that are looked at, in all, for large blocks that follow memory of unknown length. */
  private static final int MAX_PAGES_SOUGHT = 1 << 16;

  private final AddressSpace space;
  private final ResidentWords words;
  private final Map<Arena, List<Range>> arenas = new LinkedHashMap<>();

  GlibcMalloc(AddressSpace space) {
    this.space = space;
    words = space.words();
  }

  boolean isUsed() {
    return !arenas.isEmpty();
  }

  void claimArenas() {
    for (Area area : space.areas()) {
      if (area.writable() && CLibrary.isGlibc(area.path())) {
        Arena.within(words, area.range()).ifPresent(this::claimMain);
      }
    }
    for (Range gap : space.unclaimed()) {
      for (long at = (gap.start() + HEAP_BYTES - 1) & -HEAP_BYTES;
          at < gap.end();
          at += HEAP_BYTES) {
        claimHeap(at);
      }
    }
  }

  private void claimMain(Arena arena) {
    Area first = space.areaAt(words.wordOrZero(arena.topAt()));
    if (first != null && first.isAnonymous()) {
      // A fork or a change of advice splits it into several mappings.
      for (Area area : space.areas()) {
        if (area.equals(first) || (area.path().equals("[heap]") && first.path().equals("[heap]"))) {
          add(arena, area.range());
        }
      }
    }
  }

  /** A heap begins with its arena's address, the heap before it, its size and its largest size. */
  private void claimHeap(long start) {
    long address = words.wordOrZero(start);
    long size = words.wordOrZero(start + 16);
    long largest = words.wordOrZero(start + 24);
    if (address > 0
        && address % HEAP_BYTES <= MAX_HEAP_HEADER
        && size > 0
        && size <= largest
        && largest <= HEAP_BYTES
        && (size | largest) % PAGE == 0) {
      Arena.within(words, new Range(address, address + Arena.MAX_BYTES))
          .ifPresent(arena -> add(arena, new Range(start, start + largest)));
    }
  }

  private void add(Arena arena, Range range) {
    arenas.computeIfAbsent(arena, first -> new ArrayList<>()).addAll(space.unclaimed(range));
    space.claim(range, Part.MALLOC_USED);
  }

  /** Each begins a page with a zero and its marked size. The short stretches are searched first. */
  void claimLargeBlocks() {
    ByteBuffer header = ByteBuffer.allocate(2 * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    List<Range> gaps = new ArrayList<>(isUsed() ? space.unclaimed() : List.of());
    gaps.sort(Comparator.comparingLong(Range::size));
    int left = MAX_PAGES_SOUGHT;
    for (Range gap : gaps) {
      for (long at = space.pages().next(gap.start(), gap.end()); at < gap.end(); ) {
        boolean read = words.read(at, header.array(), 0, header.capacity());
        long size = read && header.getLong(0) == 0 ? header.getLong(Long.BYTES) - IS_MAPPED : 0;
        if (size > 0 && size % PAGE == 0 && size <= gap.end() - at) {
          space.claim(new Range(at, at + size), Part.MALLOC_USED);
          at = space.pages().next(at + size, gap.end());
        } else {
          at = --left > 0 ? space.pages().next(at + 1, gap.end()) : gap.end();
        }
      }
    }
    if (left <= 0) {
      space.note("Not all of the unknown memory was searched; some of it may be from malloc.");
    }
  }

  void moveFree() {
    FreeLists lists = new FreeLists(space);
    arenas.forEach(
        (arena, ranges) -> {
          long free = lists.residentBytes(arena);
          space.move(free, Part.MALLOC_FREE, Part.MALLOC_USED);
          if (lists.gaveUp()) {
            long all =
                ranges.stream().mapToLong(r -> space.pages().bytes(r.start(), r.end())).sum();
            space.move(Math.max(0, all - free), Part.MALLOC, Part.MALLOC_USED);
            space.note(
                "Not all free blocks could be counted: there are too many, they changed too fast,"
                    + " or they are swapped out. The rest of their arenas is the part malloc.");
          }
        });
  }
}
