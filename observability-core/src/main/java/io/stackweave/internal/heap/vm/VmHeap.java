package io.stackweave.internal.heap.vm;

import io.stackweave.internal.heap.graph.AddressTable;
import io.stackweave.internal.heap.graph.Catalog;
import io.stackweave.internal.heap.graph.HeapSource;
import io.stackweave.internal.heap.scratch.MappedFile;
import io.stackweave.internal.heap.scratch.Scratch;
import io.stackweave.internal.hotspot.HeapRange;
import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.hotspot.tables.VmFlags;
import io.stackweave.internal.hotspot.tables.VmStructs;
import io.stackweave.internal.hotspot.threads.VmTables;
import io.stackweave.internal.output.text.Wording;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.ProcessFacts;
import java.util.ArrayList;
import java.util.List;

/**
 * The objects in a JVM's memory. It never walks the heap in order, so it needs no heap that can be
 * parsed. An object's id is written over its header, in our own image.
 */
public final class VmHeap implements HeapSource {
  private static final long CACHE_BYTES = 2 << 20;
  private static final int COMPACT_KLASS_SHIFT = 42;

  /** Outside a collection no header ends in these bits. The rest tells ours from a stale one. */
  private static final long FORWARDED = 3, VISITED = 0x2A5L << 32 | FORWARDED;

  private static final long VISITED_MASK = 0x3FFL << 32 | FORWARDED;

  private final Catalog catalog = new Catalog();
  private final HeapImage image;
  private final MappedFile file;
  private final VmClasses classes;
  private final VmRoots vmRoots;
  private final long start, bytes, oopBase, klassBase, alignment;
  private final int oopShift, klassShift, lengthAt;
  private final boolean narrowOops, narrowKlasses, compact;
  private final AddressTable<List<Long>> loadedBy = new AddressTable<>();

  /** Takes the heap out of the memory. That is needed for classes until all has been visited. */
  public VmHeap(StillMemory still, ProcessFacts facts, VmStructs structs, Scratch scratch) {
    image = new HeapImage(still, scratch);
    file = image.file;
    Memory memory = new Memory(image);
    VmTables tables = VmTables.read(memory, facts, structs, CACHE_BYTES);
    HotSpot vm = tables.hotSpot();
    if (Spaces.isCollecting(vm)) {
      throw new IllegalStateException(
          "The JVM was in the middle of a garbage collection, so its objects cannot be followed");
    }
    HeapRange range = HeapRange.of(vm);
    image.load(range, Spaces.of(vm));
    memory.forget();
    start = range.start();
    bytes = range.bytes();
    VmFlags flags = vm.flags();
    narrowOops = flags.isOn("UseCompressedOops");
    narrowKlasses = flags.find("UseCompressedClassPointers").map(VmFlags.Flag::on).orElse(true);
    compact = flags.isOn("UseCompactObjectHeaders");
    lengthAt = compact ? 8 : narrowKlasses ? 12 : 16;
    alignment =
        flags.find("ObjectAlignmentInBytes").map(flag -> memory.i32(flag.address())).orElse(8);
    oopBase = memory.word(structs.get("CompressedOops::_base"));
    oopShift = memory.i32(structs.get("CompressedOops::_shift"));
    klassBase = memory.word(structs.get("CompressedKlassPointers::_base"));
    klassShift = memory.i32(structs.get("CompressedKlassPointers::_shift"));
    classes = new VmClasses(vm, tables.objects().heap(), catalog);
    vmRoots = new VmRoots(tables, still, catalog, narrowOops ? this::widen : bits -> 0);
  }

  @Override
  public Catalog catalog() {
    return catalog;
  }

  @Override
  public void roots(References roots) {
    References inHeap =
        (address, link) -> {
          if (holds(address)) {
            roots.reference(address, link);
          }
        };
    classes.list(inHeap).forEach(loadedBy::put);
    vmRoots.report(inHeap);
  }

  @Override
  public int visit(long address, int offeredId, Visitor visitor) {
    if (!holds(address)) {
      return NO_OBJECT;
    }
    long at = address - start;
    long header = file.getLong(at);
    if ((header & FORWARDED) == FORWARDED) {
      int id = idIn(header);
      return id > 0 && id < offeredId ? id : NO_OBJECT;
    }
    VmClasses.Shape shape = classes.shape(klassOf(at, header));
    long size = sizeOf(at, shape);
    if (size < Long.BYTES || size > bytes - at) {
      return NO_OBJECT;
    }
    file.putLong(at, (header & (-1L << COMPACT_KLASS_SHIFT)) | VISITED | ((long) offeredId << 2));
    visitor.object(shape.type, (size + alignment - 1) & -alignment);
    if (shape.mirror != 0) {
      visitor.reference(shape.mirror, catalog.ownClass);
    }
    for (int field = 0; field < shape.offsets.length; field++) {
      report(at + shape.offsets[field], shape.links[field], visitor);
    }
    switch (shape.kind) {
      case OBJECT_ARRAY -> {
        for (long slot = at + shape.bytes; slot < at + size; slot += 1L << shape.elementShift) {
          report(slot, catalog.element, visitor);
        }
      }
      case INSTANCE -> loadedClasses(address, shape, visitor);
      case MIRROR -> classes.describe(address, visitor);
      case DIRECT_BUFFER -> directBuffer(at, shape, visitor);
      case STACK_CHUNK -> frozenFrames(at, shape, visitor);
      case PRIMITIVE_ARRAY, NONE -> {}
    }
    return offeredId;
  }

  @Override
  public int idOf(long address) {
    return holds(address) ? idIn(file.getLong(address - start)) : 0;
  }

  @Override
  public long garbageBytes(long visitedBytes) {
    return Math.max(0, image.usedBytes() - visitedBytes);
  }

  @Override
  public List<String> notes(long dangling) {
    List<String> notes = new ArrayList<>(vmRoots.notes());
    if (dangling > 0) {
      notes.add(
          Wording.count(dangling, "reference")
              + " led to no object that could be read, so sizes may be too small.");
    }
    if (image.lostBytes() > 0) {
      notes.add(
          Wording.size(image.lostBytes()) + " of the heap is missing, and counts as garbage.");
    }
    return notes;
  }

  @Override
  public void release() {
    file.close();
  }

  private boolean holds(long address) {
    return address >= start && address - start < bytes && (address & (alignment - 1)) == 0;
  }

  private static int idIn(long header) {
    return (header & VISITED_MASK) == VISITED ? (int) header >>> 2 : 0;
  }

  private long klassOf(long at, long header) {
    if (!narrowKlasses) {
      return file.getLong(at + Long.BYTES);
    }
    long narrow =
        compact
            ? header >>> COMPACT_KLASS_SHIFT
            : Integer.toUnsignedLong(file.getInt(at + Long.BYTES));
    return klassBase + (narrow << klassShift);
  }

  /** Before alignment. */
  private long sizeOf(long at, VmClasses.Shape shape) {
    return switch (shape.kind) {
      case NONE -> 0;
      case INSTANCE, DIRECT_BUFFER -> shape.bytes;
      case OBJECT_ARRAY, PRIMITIVE_ARRAY -> {
        int length = file.getInt(at + lengthAt);
        yield length < 0 ? 0 : shape.bytes + ((long) length << shape.elementShift);
      }
      case MIRROR -> (long) Long.BYTES * file.getInt(at + classes.sizeAt);
      case STACK_CHUNK -> {
        // After the frames comes a bit for each place where a reference could be.
        long words = number(at, shape, "size");
        long bits = narrowOops ? 2 * words : words;
        yield shape.bytes + Long.BYTES * (words + (bits + Long.SIZE - 1) / Long.SIZE);
      }
    };
  }

  private void loadedClasses(long address, VmClasses.Shape shape, Visitor visitor) {
    // Only a class loader has so many fields, which spares most objects the search.
    List<Long> mirrors = shape.offsets.length < 8 ? null : loadedBy.get(address);
    if (mirrors != null) {
      mirrors.forEach(mirror -> visitor.reference(mirror, catalog.loadedClass));
    }
  }

  /** A slice has no cleaner, and a mapped file has a descriptor. */
  private void directBuffer(long at, VmClasses.Shape shape, Visitor visitor) {
    Integer cleaner = shape.named.get("cleaner");
    Integer descriptor = shape.named.get("fd");
    if (cleaner != null
        && descriptor != null
        && reference(at + cleaner) != 0
        && reference(at + descriptor) == 0) {
      visitor.ownsNative(Math.max(0, number(at, shape, "capacity")));
    }
  }

  /** A virtual thread's frames have references of either width. Whatever looks like one counts. */
  private void frozenFrames(long at, VmClasses.Shape shape, Visitor visitor) {
    long frames = at + shape.bytes;
    long end = frames + Long.BYTES * number(at, shape, "size");
    // The word two below the stack pointer is the top frame's saved frame pointer.
    long first = frames + Long.BYTES * Math.max(0, number(at, shape, "sp") - 2);
    for (long slot = first; slot < end; slot += Long.BYTES) {
      long word = file.getLong(slot);
      if (holds(word)) {
        visitor.reference(word, catalog.frozenStack);
      }
      for (int half = 0; narrowOops && half < 2; half++) {
        long address = widen((word >>> (Integer.SIZE * half)) & 0xffffffffL);
        if (holds(address) && address != word) {
          visitor.reference(address, catalog.frozenStack);
        }
      }
    }
  }

  private long number(long at, VmClasses.Shape shape, String field) {
    Integer offset = shape.named.get(field);
    return offset == null ? 0 : file.getInt(at + offset);
  }

  private void report(long slot, int link, Visitor visitor) {
    long address = reference(slot);
    if (address != 0) {
      visitor.reference(address, link);
    }
  }

  private long reference(long slot) {
    return narrowOops ? widen(Integer.toUnsignedLong(file.getInt(slot))) : file.getLong(slot);
  }

  private long widen(long narrow) {
    return narrow == 0 ? 0 : oopBase + (narrow << oopShift);
  }
}
