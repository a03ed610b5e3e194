package io.stackweave.internal.hotspot.tables;

import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.ProcessFacts;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/**
 * The tables in which HotSpot describes its own types. A field is named as in {@code
 * Method::_constMethod}.
 */
public final class VmStructs {
  /** What libjvm exports to lead to the tables. */
  public static final List<String> EXPORTS =
      Stream.of(
              "Structs",
              "StructEntryArrayStride",
              "StructEntryTypeNameOffset",
              "StructEntryFieldNameOffset",
              "StructEntryIsStaticOffset",
              "StructEntryOffsetOffset",
              "StructEntryAddressOffset",
              "Types",
              "TypeEntryArrayStride",
              "TypeEntryTypeNameOffset",
              "TypeEntrySizeOffset",
              "IntConstants",
              "IntConstantEntryArrayStride",
              "IntConstantEntryNameOffset",
              "IntConstantEntryValueOffset")
          .map(name -> "gHotSpotVM" + name)
          .toList();

  /** Normal tables have under a thousand entries. */
  private static final int MAX_ENTRIES = 10_000;

  /**
   * The offset of an instance field, the address of a static one, the size of a type, or a
   * constant.
   */
  private final Map<String, Long> values;

  public VmStructs(Map<String, Long> values) {
    this.values = values;
  }

  public static VmStructs read(Memory memory, ProcessFacts facts) {
    java.util.function.ToLongFunction<String> export =
        name -> {
          long address = facts.symbol("gHotSpotVM" + name);
          if (address == 0) {
            throw new UnsupportedVmException("it does not export gHotSpotVM" + name);
          }
          return memory.word(address);
        };
    Map<String, Long> values = new HashMap<>();
    long fieldName = export.applyAsLong("StructEntryFieldNameOffset");
    long isStatic = export.applyAsLong("StructEntryIsStaticOffset");
    long address = export.applyAsLong("StructEntryAddressOffset");
    long offset = export.applyAsLong("StructEntryOffsetOffset");
    forEach(
        memory,
        export,
        "Struct",
        "TypeName",
        (type, entry) ->
            values.put(
                type + "::" + memory.text(memory.word(entry + fieldName)),
                memory.word(entry + (memory.i32(entry + isStatic) != 0 ? address : offset))));
    long size = export.applyAsLong("TypeEntrySizeOffset");
    forEach(
        memory,
        export,
        "Type",
        "TypeName",
        (type, entry) -> values.put("sizeof " + type, memory.word(entry + size)));
    long value = export.applyAsLong("IntConstantEntryValueOffset");
    forEach(
        memory,
        export,
        "IntConstant",
        "Name",
        (name, entry) -> values.put(name, (long) memory.i32(entry + value)));
    return new VmStructs(values);
  }

  private static void forEach(
      Memory memory,
      java.util.function.ToLongFunction<String> export,
      String table,
      String key,
      BiConsumer<String, Long> action) {
    long stride = export.applyAsLong(table + "EntryArrayStride");
    long name = export.applyAsLong(table + "Entry" + key + "Offset");
    long entry = export.applyAsLong(table + "s");
    for (int count = 0;
        count < MAX_ENTRIES && memory.word(entry + name) != 0;
        count++, entry += stride) {
      action.accept(memory.text(memory.word(entry + name)), entry);
    }
  }

  public boolean has(String name) {
    return Ledger.namesOf(name).stream().anyMatch(values::containsKey);
  }

  /** The value under a name, or under another that the {@link Ledger} has for the same thing. */
  public long get(String name) {
    List<String> names = Ledger.namesOf(name);
    for (String candidate : names) {
      Long value = values.get(candidate);
      if (value != null) {
        return value;
      }
    }
    throw new UnsupportedVmException("its tables lack " + String.join(" or ", names));
  }

  public long getOrZero(String name) {
    return has(name) ? get(name) : 0;
  }
}
