package io.stackweave.internal.heap.vm;

import io.stackweave.internal.heap.graph.AddressTable;
import io.stackweave.internal.heap.graph.Catalog;
import io.stackweave.internal.heap.graph.HeapSource;
import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.hotspot.heap.DeclaredField;
import io.stackweave.internal.hotspot.heap.JavaHeap;
import io.stackweave.internal.hotspot.tables.Ledger;
import io.stackweave.internal.hotspot.tables.Varying;
import io.stackweave.internal.hotspot.tables.VmStructs;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.Unreadable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;

/** What the VM's description of a class says about its objects and its static fields. */
final class VmClasses {
  private static final int MAX_SUPERCLASSES = 256;
  private static final int MAX_CLASSES = 4_000_000;
  private static final int MAX_WRONG_GUESSES = 50_000;
  private static final int OBJECT_ARRAY_TAG = 2;

  enum Kind {
    NONE,
    INSTANCE,
    MIRROR,
    DIRECT_BUFFER,
    STACK_CHUNK,
    OBJECT_ARRAY,
    PRIMITIVE_ARRAY
  }

  /** What the objects of one class have in common. */
  static final class Shape {
    static final Shape NONE = new Shape();

    Kind kind = Kind.NONE;
    int type;

    /** An instance's size, or where an array's elements begin. */
    int bytes;

    int elementShift;
    int[] offsets = {}, links = {};

    /** Its {@code java.lang.Class}, if an object has to keep that alive; else 0. */
    long mirror;

    /** Only for the kinds whose fields are read by name. */
    Map<String, Integer> named = Map.of();
  }

  private final Memory memory;
  private final VmStructs structs;
  private final JavaHeap heap;
  private final Catalog catalog;
  private final Ledger ledger;
  private final LongUnaryOperator mirrorSlot;
  private final AddressTable<Shape> shapes = new AddressTable<>();
  private final AddressTable<String> names = new AddressTable<>();
  private final long layoutHelper;
  private int wrongGuesses;

  /** Offsets in a {@code java.lang.Class}. */
  final int klassAt, sizeAt;

  VmClasses(HotSpot vm, JavaHeap heap, Catalog catalog) {
    this.heap = heap;
    this.catalog = catalog;
    memory = vm.memory();
    structs = vm.threads().structs();
    ledger = new Ledger(memory, structs, vm.facts().release());
    mirrorSlot = ledger.reader(Varying.MIRROR_SLOT);
    layoutHelper = structs.get("Klass::_layout_helper");
    klassAt = memory.i32(structs.get("java_lang_Class::_klass_offset"));
    sizeAt = memory.i32(structs.get("java_lang_Class::_oop_size_offset"));
  }

  /** {@link Shape#NONE} if there is no class at the address. */
  Shape shape(long klass) {
    Shape shape = shapes.get(klass);
    if (shape == null) {
      try {
        shape = read(klass);
        shapes.put(klass, shape);
      } catch (Unreadable noClass) {
        shape = Shape.NONE;
        if (wrongGuesses++ < MAX_WRONG_GUESSES) {
          shapes.put(klass, shape);
        }
      }
    }
    return shape;
  }

  /**
   * Reports the classes that are never unloaded, and returns the others that their loader keeps.
   *
   * @return their mirrors, by loader
   */
  Map<Long, List<Long>> list(HeapSource.References roots) {
    Map<Long, List<Long>> byLoader = new HashMap<>();
    LongUnaryOperator diesAlone = ledger.reader(Varying.CLASS_DIES_ALONE);
    long loaderData = structs.get("Klass::_class_loader_data");
    long[] links = {structs.get("Klass::_subklass"), structs.get("Klass::_next_sibling")};
    Deque<Long> open = new ArrayDeque<>(List.of(memory.word(structs.get(Ledger.OBJECT_CLASS))));
    for (int left = MAX_CLASSES; left > 0 && !open.isEmpty(); left--) {
      long klass = open.pop();
      try {
        LongStream.of(links)
            .map(link -> memory.word(klass + link))
            .filter(next -> next != 0)
            .forEach(open::push);
        long mirror = mirrorOf(klass);
        long loader = loaderOf(mirror);
        if (isLasting(loader)) {
          roots.reference(mirror, catalog.lastingClass);
        } else if (diesAlone.applyAsLong(memory.word(klass + loaderData)) == 0) {
          byLoader.computeIfAbsent(loader, first -> new ArrayList<>()).add(mirror);
        }
      } catch (Unreadable dead) {
        // A class stays in the tree for a while after its mirror has gone.
      }
    }
    return byLoader;
  }

  /** Reports what a {@code java.lang.Class} holds besides its own fields. */
  void describe(long mirror, HeapSource.Visitor visitor) {
    try {
      long klass = memory.word(mirror + klassAt);
      if (klass == 0 || mirrorOf(klass) != mirror) {
        return;
      }
      visitor.definesClass(nameOf(klass), loaderOf(mirror));
      boolean isArray = memory.i32(klass + layoutHelper) < 0;
      if (!isArray) {
        describeInstances(klass, mirror, visitor);
      }
      String arrays = isArray ? "ArrayKlass::_higher_dimension" : "InstanceKlass::_array_klasses";
      long arrayKlass = memory.word(klass + structs.get(arrays));
      if (arrayKlass != 0) {
        visitor.reference(mirrorOf(arrayKlass), catalog.hidden);
      }
    } catch (Unreadable halfDefined) {
      // A class that is being defined has no statics yet.
    }
  }

  private void describeInstances(long klass, long mirror, HeapSource.Visitor visitor) {
    if (memory.u16(klass + structs.get("InstanceKlass::_static_oop_field_count")) > 0) {
      for (DeclaredField field : heap.fieldsOf(klass)) {
        long value =
            field.isStatic() && field.isReference() ? heap.reference(mirror + field.offset()) : 0;
        if (value != 0) {
          visitor.reference(value, catalog.staticField(nameOf(klass), field.name()));
        }
      }
    }
    long parent = heap.superclassOf(klass);
    if (parent != 0 && !isLasting(loaderOf(mirrorOf(parent)))) {
      visitor.reference(mirrorOf(parent), catalog.hidden);
    }
    long pool = memory.word(klass + structs.get("InstanceKlass::_constants"));
    long slot;
    if (structs.has("ConstantPool::_resolved_references")) {
      slot = memory.word(pool + structs.get("ConstantPool::_resolved_references"));
    } else {
      long cache = memory.word(pool + structs.get("ConstantPool::_cache"));
      long at = structs.get("ConstantPoolCache::_resolved_references");
      slot = cache == 0 ? 0 : memory.word(cache + at);
    }
    if (heap.root(slot) != 0) {
      visitor.reference(heap.root(slot), catalog.constants);
    }
  }

  /** A class and its mirror point to each other, which nothing else does by chance. */
  private long mirrorOf(long klass) {
    long mirror = heap.root(mirrorSlot.applyAsLong(klass));
    if (memory.word(mirror + klassAt) != klass) {
      throw new Unreadable();
    }
    return mirror;
  }

  private long loaderOf(long mirror) {
    return heap.field(mirror, "java.lang.Class", "classLoader");
  }

  private boolean isLasting(long loader) {
    return loader == 0 || Catalog.isLastingLoader(nameOf(heap.klass(loader)));
  }

  private String nameOf(long klass) {
    String name = names.get(klass);
    if (name == null) {
      name = Catalog.spell(heap.nameOf(klass).replace('.', '/'));
      names.put(klass, name);
    }
    return name;
  }

  private Shape read(long klass) {
    Shape shape = new Shape();
    long mirror = mirrorOf(klass);
    shape.mirror = isLasting(loaderOf(mirror)) ? 0 : mirror;
    int layout = memory.i32(klass + layoutHelper);
    if (layout < 0) {
      shape.kind = layout >>> 30 == OBJECT_ARRAY_TAG ? Kind.OBJECT_ARRAY : Kind.PRIMITIVE_ARRAY;
      shape.type = catalog.type(List.of(nameOf(klass)));
      shape.bytes = layout >>> 16 & 0xff;
      shape.elementShift = Unreadable.within(layout & 0xff, 0, 3);
      return shape;
    }
    List<Long> klasses = new ArrayList<>();
    for (long at = klass; at != 0; at = heap.superclassOf(at)) {
      Unreadable.within(klasses.size(), 0, MAX_SUPERCLASSES);
      klasses.add(at);
    }
    List<String> lineage = klasses.stream().map(this::nameOf).toList();
    shape.bytes = Unreadable.within(layout & -Long.BYTES, Long.BYTES, 1 << 24);
    shape.kind = kindOf(lineage);
    shape.type = catalog.type(lineage);
    Map<Integer, Integer> links = new TreeMap<>();
    Map<String, Integer> named = new HashMap<>();
    for (int level = 0; level < klasses.size(); level++) {
      for (DeclaredField field : heap.fieldsOf(klasses.get(level))) {
        if (!field.isStatic()) {
          named.put(field.name(), Unreadable.within(field.offset(), 0, shape.bytes));
          if (field.isReference()) {
            links.put(field.offset(), catalog.field(lineage, level, field.name()));
          }
        }
      }
    }
    addInjected(klass, shape.bytes, links);
    shape.named = shape.kind == Kind.INSTANCE ? Map.of() : named;
    shape.offsets = links.keySet().stream().mapToInt(Integer::intValue).toArray();
    shape.links = links.values().stream().mapToInt(Integer::intValue).toArray();
    return shape;
  }

  /** The VM adds fields to a few classes. Its map of references, after the two tables, has them. */
  private void addInjected(long klass, int instanceBytes, Map<Integer, Integer> links) {
    String virtuals =
        structs.has("Klass::_vtable_len") ? "Klass::_vtable_len" : "InstanceKlass::_vtable_len";
    long words =
        (long) memory.i32(klass + structs.get(virtuals))
            + memory.i32(klass + structs.get("InstanceKlass::_itable_len"));
    long map = klass + structs.get("sizeof InstanceKlass") + Long.BYTES * words;
    int runs = memory.i32(klass + structs.get("InstanceKlass::_nonstatic_oop_map_size"));
    for (int run = 0; run < Math.min(runs, instanceBytes); run++, map += Long.BYTES) {
      int first = memory.i32(map);
      long end = first + (long) heap.referenceBytes() * memory.i32(map + Integer.BYTES);
      for (int at = first;
          at > 0 && at < end && end <= instanceBytes;
          at += heap.referenceBytes()) {
        links.putIfAbsent(at, catalog.hidden);
      }
    }
  }

  private static Kind kindOf(List<String> lineage) {
    return switch (lineage.get(0)) {
      case "java.lang.Class" -> Kind.MIRROR;
      case "jdk.internal.vm.StackChunk" -> Kind.STACK_CHUNK;
      default -> Catalog.isDirectBuffer(lineage) ? Kind.DIRECT_BUFFER : Kind.INSTANCE;
    };
  }
}
