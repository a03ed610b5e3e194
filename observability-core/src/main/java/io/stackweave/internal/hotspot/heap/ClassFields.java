package io.stackweave.internal.hotspot.heap;

import io.stackweave.internal.hotspot.tables.CompressedInts;
import io.stackweave.internal.hotspot.tables.Ledger;
import io.stackweave.internal.hotspot.tables.Symbols;
import io.stackweave.internal.hotspot.tables.VmStructs;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.Unreadable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Finds where the fields that a class declares lie in its objects. */
final class ClassFields {
  private static final int ACC_STATIC = 8;
  private static final int ARRAY_DATA = 4;
  private static final int MAX_FIELDS = 0xffff;

  /** A field is six shorts: access, name, type, initial value, and the two halves of its place. */
  private static final int ROW = 12, NAME = 2, TYPE = 4, PLACE = 8, PLACE_TAG_BITS = 2;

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
    return offsets(klass, false);
  }

  /** The offsets of a class's static fields in its {@code java.lang.Class}. */
  Map<String, Integer> statics(long klass) {
    return offsets(klass, true);
  }

  /** A class's own fields, in the order of its class file. It must not be an array's. */
  List<DeclaredField> declared(long klass) {
    long pool = memory.word(klass + structs.get("InstanceKlass::_constants"));
    return structs.has("InstanceKlass::_fieldinfo_stream")
        ? fromStream(klass, pool)
        : fromRows(klass, pool);
  }

  private Map<String, Integer> offsets(long klass, boolean statics) {
    Map<String, Integer> offsets = new HashMap<>();
    for (DeclaredField field : declared(klass)) {
      if (field.isStatic() == statics) {
        offsets.put(field.name(), field.offset());
      }
    }
    return offsets;
  }

  private List<DeclaredField> fromRows(long klass, long pool) {
    List<DeclaredField> fields = new ArrayList<>();
    long row = memory.word(klass + structs.get("InstanceKlass::_fields")) + ARRAY_DATA;
    int count = memory.u16(klass + structs.get("InstanceKlass::_java_fields_count"));
    for (int i = 0; i < count; i++, row += ROW) {
      fields.add(
          new DeclaredField(
              symbols.constant(pool, memory.u16(row + NAME)),
              symbols.constant(pool, memory.u16(row + TYPE)),
              memory.i32(row + PLACE) >>> PLACE_TAG_BITS,
              (memory.u16(row) & ACC_STATIC) != 0));
    }
    return fields;
  }

  /** Two counts, then for each field its name, type, offset, access and flags. */
  private List<DeclaredField> fromStream(long klass, long pool) {
    List<DeclaredField> fields = new ArrayList<>();
    ints.position =
        memory.word(klass + structs.get("InstanceKlass::_fieldinfo_stream")) + ARRAY_DATA;
    int count = Unreadable.within(ints.unsigned(), 0, MAX_FIELDS);
    skip(1);
    for (int i = 0; i < count; i++) {
      String name = symbols.constant(pool, ints.unsigned());
      String descriptor = symbols.constant(pool, ints.unsigned());
      int offset = ints.unsigned();
      boolean isStatic = (ints.unsigned() & ACC_STATIC) != 0;
      skip(Integer.bitCount(ints.unsigned() & FLAGS_WITH_A_NUMBER));
      fields.add(new DeclaredField(name, descriptor, offset, isStatic));
    }
    return fields;
  }

  private void skip(int numbers) {
    for (int i = 0; i < numbers; i++) {
      ints.unsigned();
    }
  }
}
