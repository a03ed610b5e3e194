package io.stackweave.internal.symbols.dwarf;

import io.stackweave.internal.symbols.bytes.Allowance;
import io.stackweave.internal.symbols.bytes.Longs;

/** The functions and inlined calls of one unit that have code. A scope is known by its index. */
final class Scopes {
  static final int NONE = -1;

  /** Real chains have up to three: instance, abstract instance, declaration. */
  static final int MOST_ORIGINS = 8;

  private static final int FIELDS = 4;

  /** Start, end and scope, in the order of the entries, so a call follows its caller. */
  private final long[] ranges;

  /** Caller, call site, linkage name and plain name. */
  private final long[] scopes;

  Scopes(Unit unit, Allowance heap) {
    Longs foundRanges = new Longs(heap);
    Longs found = new Longs(heap);
    Longs enclosing = new Longs(heap);
    RangeReader rangeReader = new RangeReader(unit, foundRanges);
    Declarations declarations = new Declarations(unit, heap);
    Entry entry = new Entry();
    long current = NONE;
    while (unit.hasMore()) {
      unit.read(entry);
      long scope = current;
      if (entry.tag == Entry.END && enclosing.size() > 0) {
        current = enclosing.get(enclosing.size() - 1);
        enclosing.truncate(enclosing.size() - 1);
      } else if (entry.tag == Entry.SUBPROGRAM
          || (entry.tag == Entry.INLINED_SUBROUTINE && current != NONE)) {
        boolean inlined = entry.tag == Entry.INLINED_SUBROUTINE;
        scope = found.size() / FIELDS;
        if (!inlined) {
          declarations.add(entry);
        }
        // A call with no code of its own may still hold calls that have some.
        if (rangeReader.add(entry, scope) || (inlined && entry.hasChildren)) {
          long site =
              LineTable.position(
                  entry.value(Attribute.CALL_FILE), entry.value(Attribute.CALL_LINE));
          found.add(inlined ? current : NONE).add(site);
          found.add(linkageOrOrigin(unit, entry)).add(unit.pointer(entry, Attribute.NAME));
        } else {
          scope = NONE;
        }
      }
      if (entry.hasChildren) {
        enclosing.add(current);
        current = scope;
      }
    }
    ranges = foundRanges.toArray();
    scopes = found.toArray();
    for (int at = 0; at < scopes.length; at += FIELDS) {
      declarations.follow(scopes, at + 2);
    }
  }

  static long linkageOrOrigin(Unit unit, Entry entry) {
    return unit.pointer(
        entry, entry.has(Attribute.LINKAGE_NAME) ? Attribute.LINKAGE_NAME : Attribute.ORIGIN);
  }

  int innermostAt(long address) {
    for (int at = ranges.length - 3; at >= 0; at -= 3) {
      if (address >= ranges[at] && address < ranges[at + 1]) {
        return (int) ranges[at + 2];
      }
    }
    return NONE;
  }

  /** The scope that this one is inlined into, or {@link #NONE} for a physical function. */
  int caller(int scope) {
    return (int) scopes[FIELDS * scope];
  }

  /** A {@link LineTable#position} in the caller. */
  long callSite(int scope) {
    return scopes[FIELDS * scope + 1];
  }

  /** Points to the linkage name, to an entry in another unit that may have it, or nowhere. */
  long linkageName(int scope) {
    return scopes[FIELDS * scope + 2];
  }

  long plainName(int scope) {
    return scopes[FIELDS * scope + 3];
  }

  long heapBytes() {
    return 8L * (ranges.length + scopes.length);
  }

  /** Names noted in passing, since going back into a compressed section is slow. */
  private static final class Declarations {
    private final Unit unit;
    private final Longs offsets;
    private final Longs names;

    Declarations(Unit unit, Allowance heap) {
      this.unit = unit;
      offsets = new Longs(heap);
      names = new Longs(heap);
    }

    void add(Entry entry) {
      offsets.add(entry.offset);
      names.add(linkageOrOrigin(unit, entry)).add(unit.pointer(entry, Attribute.NAME));
    }

    /** Replaces a pair of origin and plain name by what the origins in this unit say. */
    void follow(long[] pair, int at) {
      for (int hop = 0; hop < MOST_ORIGINS && unit.contains(pair[at]); hop++) {
        int index = offsets.search(Place.offset(pair[at]));
        if (index < 0) {
          return;
        }
        pair[at] = names.get(2 * index);
        if (pair[at + 1] == Place.NONE) {
          pair[at + 1] = names.get(2 * index + 1);
        }
      }
    }
  }
}
