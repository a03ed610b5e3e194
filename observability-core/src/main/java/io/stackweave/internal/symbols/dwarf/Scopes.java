package io.stackweave.internal.symbols.dwarf;

import io.stackweave.internal.symbols.bytes.Longs;
import io.stackweave.internal.symbols.bytes.Scratch;

/** The functions and inlined calls of one unit that have code. A scope is known by its index. */
final class Scopes {
  static final int NONE = -1;

  /** Real chains have up to three: instance, abstract instance, declaration. */
  static final int MOST_ORIGINS = 8;

  private static final int FIELDS = 4;

  /** Start, end and scope, in the order of the entries, so a call follows its caller. */
  private final Longs ranges;

  /** Caller, call site, linkage name and plain name. */
  private final Longs scopes;

  private Scopes(Longs ranges, Longs scopes) {
    this.ranges = ranges;
    this.scopes = scopes;
  }

  Scopes(Unit unit, Scratch scratch) {
    this(scratch.take(), scratch.take());
    Longs enclosing = scratch.take();
    RangeReader rangeReader = new RangeReader(unit, ranges);
    Declarations declarations = new Declarations(unit, scratch);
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
        scope = scopes.size() / FIELDS;
        if (!inlined) {
          declarations.add(entry);
        }
        // A call with no code of its own may still hold calls that have some.
        if (rangeReader.add(entry, scope) || (inlined && entry.hasChildren)) {
          long site =
              LineTable.position(
                  entry.value(Attribute.CALL_FILE), entry.value(Attribute.CALL_LINE));
          scopes.add(inlined ? current : NONE).add(site);
          scopes.add(linkageOrOrigin(unit, entry)).add(unit.pointer(entry, Attribute.NAME));
        } else {
          scope = NONE;
        }
      }
      if (entry.hasChildren) {
        enclosing.add(current);
        current = scope;
      }
    }
    for (int at = 0; at < scopes.size(); at += FIELDS) {
      declarations.follow(scopes, at + 2);
    }
  }

  /** One that outlasts the scratch lists. */
  Scopes copy() {
    return new Scopes(ranges.copy(), scopes.copy());
  }

  static long linkageOrOrigin(Unit unit, Entry entry) {
    return unit.pointer(
        entry, entry.has(Attribute.LINKAGE_NAME) ? Attribute.LINKAGE_NAME : Attribute.ORIGIN);
  }

  int innermostAt(long address) {
    for (int at = ranges.size() - 3; at >= 0; at -= 3) {
      if (address >= ranges.get(at) && address < ranges.get(at + 1)) {
        return (int) ranges.get(at + 2);
      }
    }
    return NONE;
  }

  /** The scope that this one is inlined into, or {@link #NONE} for a physical function. */
  int caller(int scope) {
    return (int) scopes.get(FIELDS * scope);
  }

  /** A {@link LineTable#position} in the caller. */
  long callSite(int scope) {
    return scopes.get(FIELDS * scope + 1);
  }

  /** Points to the linkage name, to an entry in another unit that may have it, or nowhere. */
  long linkageName(int scope) {
    return scopes.get(FIELDS * scope + 2);
  }

  long plainName(int scope) {
    return scopes.get(FIELDS * scope + 3);
  }

  long heapBytes() {
    return 8L * (ranges.size() + scopes.size());
  }

  /** Names noted in passing, since going back into a compressed section is slow. */
  private static final class Declarations {
    private final Unit unit;
    private final Longs offsets;
    private final Longs names;

    Declarations(Unit unit, Scratch scratch) {
      this.unit = unit;
      offsets = scratch.take();
      names = scratch.take();
    }

    void add(Entry entry) {
      offsets.add(entry.offset);
      names.add(linkageOrOrigin(unit, entry)).add(unit.pointer(entry, Attribute.NAME));
    }

    /** Replaces a pair of origin and plain name by what the origins in this unit say. */
    void follow(Longs pair, int at) {
      for (int hop = 0; hop < MOST_ORIGINS && unit.contains(pair.get(at)); hop++) {
        int index = offsets.search(Place.offset(pair.get(at)));
        if (index < 0) {
          return;
        }
        pair.set(at, names.get(2 * index));
        if (pair.get(at + 1) == Place.NONE) {
          pair.set(at + 1, names.get(2 * index + 1));
        }
      }
    }
  }
}
