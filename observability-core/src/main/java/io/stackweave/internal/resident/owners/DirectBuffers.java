package io.stackweave.internal.resident.owners;

import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.hotspot.heap.AnyObjects;
import io.stackweave.internal.hotspot.heap.DeclaredField;
import io.stackweave.internal.hotspot.heap.JavaHeap;
import io.stackweave.internal.hotspot.tables.UnsupportedVmException;
import io.stackweave.internal.resident.account.Part;
import io.stackweave.internal.resident.space.AddressSpace;
import io.stackweave.internal.resident.space.Range;
import io.stackweave.internal.target.Unreadable;
import java.util.List;
import java.util.function.Consumer;

/**
 * The JDK takes direct buffers from {@code malloc}, and counts them. It fills each with zeros, so
 * they are resident from the start.
 */
public final class DirectBuffers {
  private static final String BITS = "java/nio/Bits";
  private static final List<String> CLEANERS =
      List.of("jdk/internal/ref/Cleaner", "sun/misc/Cleaner");
  static final List<String> CLASSES = List.of(BITS, CLEANERS.get(0), CLEANERS.get(1));

  private static final int ATTEMPTS = 5;
  private static final int MAX_BUFFERS = 10_000_000;

  private final LoadedClasses classes;
  private final JavaHeap heap;
  private final AnyObjects objects;

  private DirectBuffers(HotSpot vm, LoadedClasses classes) {
    this.classes = classes;
    heap = vm.heap().objects();
    objects = new AnyObjects(heap, vm.memory());
  }

  static void move(AddressSpace space, HotSpot vm, LoadedClasses classes) {
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
      try {
        vm.memory().forget();
        long bytes = classes.named(BITS) == 0 ? 0 : new DirectBuffers(vm, classes).total();
        space.move(bytes, Part.DIRECT_BUFFERS, Part.MALLOC_USED, Part.MALLOC);
        return;
      } catch (Unreadable | UnsupportedVmException movedOrHidden) {
        // A collection may have moved the counter.
      }
    }
    space.note("The Java heap could not be read, so direct buffers are counted with malloc.");
  }

  /** Where each one is, as far as that can be read. For a process in which nothing moves. */
  public static void forEach(HotSpot vm, LoadedClasses classes, Consumer<Range> action) {
    try {
      for (String name : CLEANERS) {
        if (classes.named(name) != 0) {
          new DirectBuffers(vm, classes).walk(classes.named(name), action);
        }
      }
    } catch (Unreadable | UnsupportedVmException notThere) {
      // Those that hold more than zeros are still seen.
    }
  }

  private long total() {
    long counter = staticObject(classes.named(BITS), List.of("RESERVED_MEMORY", "reservedMemory"));
    return counter == 0 ? 0 : Math.max(0, objects.number(counter, "value"));
  }

  private void walk(long cleanerClass, Consumer<Range> action) {
    long cleaner = staticObject(cleanerClass, List.of("first"));
    for (int left = MAX_BUFFERS; cleaner != 0 && left > 0; left--) {
      long task = objects.follow(cleaner, "thunk");
      if (objects.isA(task, "java.nio.DirectByteBuffer$Deallocator")) {
        long address = objects.number(task, "address");
        action.accept(
            new Range(
                address,
                address
                    + Unreadable.within(objects.number(task, "size") - 1, 0, Integer.MAX_VALUE)));
      }
      cleaner = objects.follow(cleaner, "next");
    }
  }

  private long staticObject(long klass, List<String> names) {
    for (DeclaredField field : heap.fieldsOf(klass)) {
      if (field.isStatic() && field.isReference() && names.contains(field.name())) {
        long mirror =
            heap.expect(heap.root(classes.mirrorSlot(klass)), "java.lang.Class").address();
        return heap.reference(mirror + field.offset());
      }
    }
    throw new Unreadable();
  }
}
