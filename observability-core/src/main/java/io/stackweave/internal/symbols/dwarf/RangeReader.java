package io.stackweave.internal.symbols.dwarf;

import io.stackweave.internal.symbols.bytes.BadFileException;
import io.stackweave.internal.symbols.bytes.Cursor;
import io.stackweave.internal.symbols.bytes.Longs;

/** Reads the addresses that a unit's entries cover, as triples: start, end and an owner. */
final class RangeReader {
  private static final int END_OF_LIST = 0;
  private static final int BASE_ADDRESSX = 1;
  private static final int STARTX_ENDX = 2;
  private static final int STARTX_LENGTH = 3;
  private static final int OFFSET_PAIR = 4;
  private static final int BASE_ADDRESS = 5;
  private static final int START_END = 6;
  private static final int START_LENGTH = 7;

  private final Unit unit;
  private final Longs into;
  private final Cursor in;
  private final long unitBase;

  /** Lists are seldom shared, so reading far more than the section holds is a sign of damage. */
  private long itemsLeft;

  RangeReader(Unit unit, Longs into) {
    this.unit = unit;
    this.into = into;
    var section = unit.version == 5 ? unit.sections.rnglists() : unit.sections.ranges();
    this.in = section.at(0);
    this.itemsLeft = 4096 + 16 * section.size();
    this.unitBase = unit.address(unit.root, Attribute.LOW_PC);
  }

  /** Linkers move discarded code to 0, 1, -1 or -2, where it would cover other functions. */
  static boolean isDiscarded(long address) {
    return address >= -2 && address <= 1;
  }

  /** Returns whether the entry covers anything. */
  boolean add(Entry entry, long owner) {
    int before = into.size();
    if (entry.has(Attribute.RANGES) && unit.version == 5) {
      long offset = entry.value(Attribute.RANGES);
      if (entry.form(Attribute.RANGES) == Form.RNGLISTX) {
        long base = unit.root.value(Attribute.RNGLISTS_BASE);
        offset = base + in.seek(base + offset * unit.offsetSize).unsigned(unit.offsetSize);
      }
      addList(offset, owner);
    } else if (entry.has(Attribute.RANGES)) {
      addPairs(entry.value(Attribute.RANGES), owner);
    } else if (entry.has(Attribute.LOW_PC)) {
      long low = unit.address(entry, Attribute.LOW_PC);
      int form = entry.form(Attribute.HIGH_PC);
      boolean absolute = form == Form.ADDR || Form.isAddressIndex(form);
      add(low, unit.address(entry, Attribute.HIGH_PC) + (absolute ? 0 : low), owner);
    }
    return into.size() > before;
  }

  private void addList(long offset, long owner) {
    long base = unitBase;
    boolean discarded = false;
    for (int kind = in.seek(offset).u8(); kind != END_OF_LIST; kind = in.u8()) {
      countItem();
      switch (kind) {
        case BASE_ADDRESS, BASE_ADDRESSX -> {
          base = kind == BASE_ADDRESS ? in.u64() : unit.indexedAddress(in.uleb());
          discarded = isDiscarded(base);
        }
        case OFFSET_PAIR -> {
          long low = base + in.uleb();
          long high = base + in.uleb();
          add(discarded ? 0 : low, high, owner);
        }
        case START_END -> add(in.u64(), in.u64(), owner);
        case STARTX_ENDX ->
            add(unit.indexedAddress(in.uleb()), unit.indexedAddress(in.uleb()), owner);
        case START_LENGTH, STARTX_LENGTH -> {
          long low = kind == START_LENGTH ? in.u64() : unit.indexedAddress(in.uleb());
          add(low, low + in.uleb(), owner);
        }
        default -> throw new BadFileException("damaged: unknown kind of DWARF range " + kind);
      }
    }
  }

  private void addPairs(long offset, long owner) {
    long base = unitBase;
    boolean discarded = false;
    in.seek(offset);
    for (long low = in.u64(), high = in.u64(); (low | high) != 0; low = in.u64(), high = in.u64()) {
      countItem();
      if (low == -1) {
        base = high;
        // Compilers also set a base of 0 on purpose, before absolute addresses.
        discarded = base != 0 && isDiscarded(base);
      } else if (!discarded) {
        add(base + low, base + high, owner);
      }
    }
  }

  private void add(long low, long high, long owner) {
    if (!isDiscarded(low) && low < high) {
      into.add(low).add(high).add(owner);
    }
  }

  private void countItem() {
    if (--itemsLeft < 0) {
      throw new BadFileException("damaged: DWARF range lists overlap");
    }
  }
}
