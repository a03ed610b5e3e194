package io.stackweave.internal.heap.hprof;

import io.stackweave.internal.heap.graph.Catalog;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A class in a heap dump, and what its objects have in common. */
final class HprofClass {
  private static final int MAX_SUPERCLASSES = 256;

  /** Where the lists in a class's record begin, each with its count, and where the record ends. */
  static final class Parts {
    final long statics, fields, end;

    Parts(HprofBytes in, long tagAt) {
      long at = tagAt + 1 + 7L * in.idBytes + 8;
      statics = skipValues(in, at, 2);
      fields = skipValues(in, statics, in.idBytes);
      end = fields + 2 + (in.idBytes + 1L) * in.u2(fields);
    }

    private static long skipValues(HprofBytes in, long list, int keyBytes) {
      long at = list + 2;
      for (int left = in.u2(list); left > 0; left--) {
        at += keyBytes + 1 + in.sizeOf(in.u1(at + keyBytes));
      }
      return at;
    }
  }

  /** Hears of a field: where its name is, its basic type, and where its value is. */
  interface Fields {
    void field(long nameId, int basicType, long at);
  }

  final long address, superAddress, loader;
  final String name;
  @Nullable HprofClass parent;
  boolean lasting;

  /** Of its own fields. */
  private long ownNumberBytes, ownReferences;

  /** With those that it inherits; known after {@link #sumUp}. */
  long numberBytes, references;

  /** An instance's size in the JVM; 0 until it is known. */
  long bytes;

  /** Known after {@link #layOut}. */
  int type = -1;

  int[] offsets = {}, links = {};
  boolean isDirectBuffer;

  private final HprofBytes in;
  private final Parts parts;
  private final long tagAt;

  HprofClass(HprofBytes in, HprofIndex index, long tagAt) {
    this.in = in;
    this.tagAt = tagAt;
    parts = new Parts(in, tagAt);
    address = in.id(tagAt + 1);
    superAddress = related(0);
    loader = related(1);
    name = index.className(index.classNames.get(address));
    ownFields(
        0,
        (nameId, basicType, at) -> {
          ownReferences += basicType == HprofBytes.OBJECT ? 1 : 0;
          ownNumberBytes += basicType == HprofBytes.OBJECT ? 0 : in.sizeOf(basicType);
        });
  }

  /** By index: its superclass, loader, signers and protection domain. */
  long related(int index) {
    return in.id(tagAt + 5 + (index + 1L) * in.idBytes);
  }

  /** Itself first. */
  List<HprofClass> lineage() {
    List<HprofClass> lineage = new ArrayList<>();
    for (HprofClass at = this; at != null && lineage.size() < MAX_SUPERCLASSES; at = at.parent) {
      lineage.add(at);
    }
    return lineage;
  }

  void sumUp() {
    for (HprofClass one : lineage()) {
      numberBytes += one.ownNumberBytes;
      references += one.ownReferences;
    }
  }

  /** How many bytes the fields of an instance take in the file. */
  long dumpedBytes() {
    return numberBytes + references * in.idBytes;
  }

  void layOut(HprofIndex index, Catalog catalog) {
    List<HprofClass> lineage = lineage();
    List<String> names = lineage.stream().map(one -> one.name).toList();
    type = catalog.type(names);
    isDirectBuffer = Catalog.isDirectBuffer(names);
    Map<Integer, Integer> found = new TreeMap<>();
    long offset = 0;
    for (int level = 0; level < lineage.size(); level++) {
      int declaredBy = level;
      offset =
          lineage
              .get(level)
              .ownFields(
                  offset,
                  (nameId, basicType, at) -> {
                    if (basicType == HprofBytes.OBJECT) {
                      found.put((int) at, catalog.field(names, declaredBy, index.text(nameId)));
                    }
                  });
    }
    offsets = found.keySet().stream().mapToInt(Integer::intValue).toArray();
    links = found.values().stream().mapToInt(Integer::intValue).toArray();
  }

  /** Where each field lies among an instance's, by name. Those of superclasses win. */
  Map<String, Long> fieldOffsets(HprofIndex index) {
    Map<String, Long> found = new HashMap<>();
    long offset = 0;
    for (HprofClass one : lineage()) {
      offset = one.ownFields(offset, (nameId, basicType, at) -> found.put(index.text(nameId), at));
    }
    return found;
  }

  void statics(Fields each) {
    long at = parts.statics + 2;
    for (int left = in.u2(parts.statics); left > 0; left--) {
      int basicType = in.u1(at + in.idBytes);
      each.field(in.id(at), basicType, at + in.idBytes + 1);
      at += in.idBytes + 1 + in.sizeOf(basicType);
    }
  }

  /** Returns the offset after the last. */
  private long ownFields(long first, Fields each) {
    long offset = first;
    for (long at = parts.fields + 2; at < parts.end; at += in.idBytes + 1) {
      int basicType = in.u1(at + in.idBytes);
      each.field(in.id(at), basicType, offset);
      offset += in.sizeOf(basicType);
    }
    return offset;
  }
}
