package io.stackweave.internal.hotspot.heap;

import io.stackweave.internal.hotspot.tables.CompressedInts;
import io.stackweave.internal.hotspot.tables.Ledger;
import io.stackweave.internal.hotspot.tables.Symbols;
import io.stackweave.internal.hotspot.tables.VmStructs;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.Unreadable;
import java.util.HashMap;
import java.util.Map;

/** Finds where the fields that a class declares lie in its objects. */
final class ClassFields {
  private static final int ACC_STATIC = 8;
  private static final int ARRAY_DATA = 4;
  private static final int MAX_FIELDS = 0xffff;

  /** A field is six shorts: access, name, type, initial value, and the two halves of its place. */
  private static final int ROW = 12, NAME = 2, PLACE = 8, PLACE_TAG_BITS = 2;

  /** In a stream, each of these flags adds a number: initial value, generic type, contention. */
  private static final int FLAGS_WITH_A_NUMBER = 1 | 1 << 2 | 1 << 4;

  private final Memory memory;
  private final VmStructs structs;
  private final Symbols symbols;
  private final CompressedInts ints;

  ClassFields(Memory memory, VmStructs structs, Ledger ledger, Symbols symbols) {
    this.memory = memory;
    this.structs = structs;
    this.symbols = symbols;
    ints = new CompressedInts(ledger, memory::u8);
  }

  /** The offsets of a class's own instance fields, by name. */
  Map<String, Integer> of(long klass) {
    return read(klass, 0);
  }

  /** The offsets of a class's static fields in its {@code java.lang.Class}. */
  Map<String, Integer> statics(long klass) {
    return read(klass, ACC_STATIC);
  }

  private Map<String, Integer> read(long klass, int staticFlag) {
    long pool = memory.word(klass + structs.get("InstanceKlass::_constants"));
    return structs.has("InstanceKlass::_fieldinfo_stream")
        ? fromStream(klass, pool, staticFlag)
        : fromRows(klass, pool, staticFlag);
  }

  private Map<String, Integer> fromRows(long klass, long pool, int staticFlag) {
    Map<String, Integer> offsets = new HashMap<>();
    long row = memory.word(klass + structs.get("InstanceKlass::_fields")) + ARRAY_DATA;
    int count = memory.u16(klass + structs.get("InstanceKlass::_java_fields_count"));
    for (int i = 0; i < count; i++, row += ROW) {
      if ((memory.u16(row) & ACC_STATIC) == staticFlag) {
        offsets.put(
            symbols.constant(pool, memory.u16(row + NAME)),
            memory.i32(row + PLACE) >>> PLACE_TAG_BITS);
      }
    }
    return offsets;
  }

  /** Two counts, then for each field its name, type, offset, access and flags. */
  private Map<String, Integer> fromStream(long klass, long pool, int staticFlag) {
    Map<String, Integer> offsets = new HashMap<>();
    ints.position =
        memory.word(klass + structs.get("InstanceKlass::_fieldinfo_stream")) + ARRAY_DATA;
    int count = Unreadable.within(ints.unsigned(), 0, MAX_FIELDS);
    skip(1);
    for (int i = 0; i < count; i++) {
      int name = ints.unsigned();
      skip(1);
      int offset = ints.unsigned();
      boolean wanted = (ints.unsigned() & ACC_STATIC) == staticFlag;
      skip(Integer.bitCount(ints.unsigned() & FLAGS_WITH_A_NUMBER));
      if (wanted) {
        offsets.put(symbols.constant(pool, name), offset);
      }
    }
    return offsets;
  }

  private void skip(int numbers) {
    for (int i = 0; i < numbers; i++) {
      ints.unsigned();
    }
  }
}
