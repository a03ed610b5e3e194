package io.stackweave.internal.hotspot.locals;

import io.stackweave.internal.hotspot.locals.Local.Home;
import io.stackweave.internal.hotspot.locals.Local.Place;
import io.stackweave.internal.hotspot.tables.CompressedInts;
import io.stackweave.internal.hotspot.tables.Ledger;
import io.stackweave.internal.hotspot.tables.Varying;
import io.stackweave.internal.hotspot.tables.VmStructs;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.Unreadable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.LongUnaryOperator;

/**
 * Reads where the JIT keeps a scope's variables. It writes that down at each call, so that the
 * frame can be turned into an interpreted one.
 */
final class ScopeValues {
  private static final int LOCATION = 0, INT = 1, OOP = 2, LONG = 3, DOUBLE = 4, OBJECT_ID = 6;

  /** A location is its type, a bit for a register, and then an offset. All count in half words. */
  private static final int TYPE_MASK = 0xf, IN_REGISTER = 0x10, OFFSET_SHIFT = 5;

  private static final Value NONE = new Value("", Home.NOWHERE);

  private final CompressedInts ints;
  private final LongUnaryOperator oops;
  private final Map<Long, String> kindsOfType;
  private final long narrowType;
  private final int framePointer;

  /** One slot's entry, with the kinds of variable that it can stand for. */
  private record Value(String kinds, Home home) {}

  /** All of one scope's entries. */
  static final class Table {
    private final List<Value> values = new ArrayList<>();

    /** A long or a double is described at the second of its slots. */
    Home homeOf(int slot, char kind) {
      int index = slot + MethodBody.widthOf(kind) - 1;
      Value value = index < values.size() ? values.get(index) : NONE;
      return value.kinds.indexOf(kind) >= 0 ? value.home : Home.NOWHERE;
    }
  }

  /** The frame pointer is given by its place among HotSpot's registers. */
  ScopeValues(Memory memory, VmStructs structs, Ledger ledger, int framePointer) {
    this.framePointer = framePointer;
    ints = new CompressedInts(ledger, memory::u8);
    oops = ledger.reader(Varying.OOPS);
    narrowType = structs.get("Location::narrowoop");
    kindsOfType =
        Map.ofEntries(
            Map.entry(structs.get("Location::normal"), "IF"),
            Map.entry(structs.get("Location::int_in_long"), "I"),
            Map.entry(structs.get("Location::lng"), "JD"),
            Map.entry(structs.get("Location::dbl"), "JD"),
            Map.entry(structs.get("Location::oop"), "L"),
            Map.entry(narrowType, "L"));
  }

  /** The address is that of the entries, or 0 if the scope has none. */
  Table read(long nmethod, long address) {
    Table table = new Table();
    ints.position = address;
    int count = address == 0 ? 0 : Unreadable.within(ints.unsigned(), 0, 0xffff);
    while (table.values.size() < count) {
      switch (ints.unsigned()) {
        case LOCATION -> table.values.add(location(ints.unsigned()));
        case INT -> table.values.add(constant("IF", ints.signed()));
        case OOP -> table.values.add(oop(nmethod, ints.unsigned()));
        case LONG -> {
          long low = Integer.toUnsignedLong(ints.signed());
          table.values.add(constant("JD", (long) ints.signed() << 32 | low));
        }
        case DOUBLE -> {
          long high = Integer.reverse(ints.unsigned());
          long low = Integer.toUnsignedLong(Integer.reverse(ints.unsigned()));
          table.values.add(constant("D", high << 32 | low));
        }
        case OBJECT_ID -> {
          ints.unsigned();
          table.values.add(NONE);
        }
        default -> {
          // Its length is not known, so the entries after it cannot be found.
          return table;
        }
      }
    }
    return table;
  }

  private Value location(int packed) {
    long type = packed & TYPE_MASK;
    int offset = packed >>> OFFSET_SHIFT;
    Place place =
        (packed & IN_REGISTER) == 0
            ? Place.STACK
            : offset == 2 * framePointer ? Place.FRAME_POINTER : Place.REGISTER;
    return new Value(
        kindsOfType.getOrDefault(type, ""),
        new Home(place, (long) Integer.BYTES * offset, type == narrowType));
  }

  private Value oop(long nmethod, int index) {
    return index == 0
        ? constant("L", 0)
        : new Value(
            "L",
            new Home(Place.CODE, oops.applyAsLong(nmethod) + Long.BYTES * (index - 1L), false));
  }

  private static Value constant(String kinds, long bits) {
    return new Value(kinds, new Home(Place.CONSTANT, bits, false));
  }
}
