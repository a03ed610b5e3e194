package io.stackweave.internal.resident.space;

import io.stackweave.internal.resident.account.Part;
import io.stackweave.walker.ProcessMemory;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The mappings of a process, while their owners are found. An address belongs to the first that
 * claims it, so parts cannot overlap. Each mapping's resident size is then shared out among its
 * owners, so they add up.
 */
public final class AddressSpace {
  private final NavigableMap<Long, Area> areas = new TreeMap<>();
  private final NavigableMap<Long, Claim> claims = new TreeMap<>();
  private final List<Move> moves = new ArrayList<>();
  private final Set<String> notes = new LinkedHashSet<>();
  private final Pages pages;
  private final ResidentWords words;

  private record Claim(Range range, Part part) {}

  private record Move(long bytes, Part to, List<Part> from) {}

  public AddressSpace(List<Area> areas, Pages pages, ProcessMemory memory) {
    areas.forEach(area -> this.areas.put(area.range().start(), area));
    this.pages = pages;
    words = new ResidentWords(memory, pages);
  }

  public List<Area> areas() {
    return List.copyOf(areas.values());
  }

  public Pages pages() {
    return pages;
  }

  public ResidentWords words() {
    return words;
  }

  public @Nullable Area areaAt(long address) {
    Map.Entry<Long, Area> below = areas.floorEntry(address);
    return below != null && below.getValue().range().contains(address) ? below.getValue() : null;
  }

  public boolean isAnonymous(long address) {
    Area area = areaAt(address);
    return area != null && area.isAnonymous();
  }

  public Part ownerOf(long address) {
    Map.Entry<Long, Claim> below = claims.floorEntry(address);
    return below != null && below.getValue().range().contains(address)
        ? below.getValue().part()
        : Part.UNKNOWN;
  }

  /** Gives a part all of a range that has no owner yet. */
  public void claim(Range range, Part part) {
    unclaimed(range).forEach(gap -> claims.put(gap.start(), new Claim(gap, part)));
  }

  /** For bytes that lie all over other parts. It takes from each in turn, as much as that has. */
  public void move(long bytes, Part to, Part... from) {
    moves.add(new Move(bytes, to, List.of(from)));
  }

  public List<Range> unclaimed(Range range) {
    List<Range> gaps = new ArrayList<>();
    long at = range.start();
    for (Claim claim : claimsIn(range)) {
      if (claim.range().start() > at) {
        gaps.add(new Range(at, claim.range().start()));
      }
      at = claim.range().end();
    }
    if (at < range.end()) {
      gaps.add(new Range(at, range.end()));
    }
    return gaps;
  }

  /**
   * The stretches of writable anonymous memory that have no owner yet, and are as long as can be.
   */
  public List<Range> unclaimed() {
    List<Range> gaps = new ArrayList<>();
    for (Area area : areas.values()) {
      if (area.isAnonymous() && area.writable() && area.resident() > 0) {
        for (Range gap : unclaimed(area.range())) {
          int last = gaps.size() - 1;
          if (last >= 0 && gaps.get(last).end() == gap.start()) {
            gaps.set(last, new Range(gaps.get(last).start(), gap.end()));
          } else {
            gaps.add(gap);
          }
        }
      }
    }
    return gaps;
  }

  public void note(String note) {
    notes.add(note);
  }

  public List<String> notes() {
    return List.copyOf(notes);
  }

  /** The resident bytes of each part. */
  public Map<Part, Long> tally() {
    Map<Part, Long> parts = new EnumMap<>(Part.class);
    for (Area area : areas.values()) {
      if (area.resident() > 0) {
        shareOut(area, parts);
      }
    }
    for (Move move : moves) {
      long left = move.bytes();
      for (Part from : move.from()) {
        long taken = Math.min(left, parts.getOrDefault(from, 0L));
        parts.computeIfPresent(from, (part, bytes) -> bytes - taken);
        parts.merge(move.to(), taken, Long::sum);
        left -= taken;
      }
    }
    return parts;
  }

  /** The largest piece gets what the others leave, so a large heap's pages are never listed. */
  private void shareOut(Area area, Map<Part, Long> parts) {
    List<Claim> pieces = claimsIn(area.range());
    unclaimed(area.range()).forEach(gap -> pieces.add(new Claim(gap, Part.UNKNOWN)));
    pieces.sort(Comparator.comparingLong(piece -> piece.range().size()));
    Claim largest = pieces.remove(pieces.size() - 1);
    long left = area.resident();
    for (Claim piece : pieces) {
      Range range = piece.range();
      long bytes =
          pages.areKnown()
              ? pages.bytes(range.start(), range.end())
              : (long) ((double) area.resident() * range.size() / area.range().size());
      parts.merge(piece.part(), Math.min(left, bytes), Long::sum);
      left -= Math.min(left, bytes);
    }
    parts.merge(largest.part(), left, Long::sum);
  }

  /** In order, and cut to the range. */
  private List<Claim> claimsIn(Range range) {
    List<Claim> found = new ArrayList<>();
    if (range.size() > 0 && range.start() >= 0 && range.end() > 0) {
      Long first = claims.floorKey(range.start());
      for (Claim claim : claims.subMap(first == null ? 0 : first, range.end()).values()) {
        long start = Math.max(range.start(), claim.range().start());
        long end = Math.min(range.end(), claim.range().end());
        if (start < end) {
          found.add(new Claim(new Range(start, end), claim.part()));
        }
      }
    }
    return found;
  }
}
