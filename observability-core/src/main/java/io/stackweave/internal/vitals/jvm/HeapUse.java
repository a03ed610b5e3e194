package io.stackweave.internal.vitals.jvm;

import io.stackweave.internal.hotspot.tables.UnsupportedVmException;
import io.stackweave.internal.target.Unreadable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * How much of the heap is in use, by each collector's own books. They are current, where the
 * published counters may be as of the last collection, and a core file always has them.
 */
final class HeapUse {
  /** An offset in an object is below this, and the address of a static field is not. */
  private static final long LEAST_ADDRESS = 1 << 16;

  private final VmView vm;
  private final long heap;

  /** The words to add up, and those to take away. */
  private final List<Long> added = new ArrayList<>(), subtracted = new ArrayList<>();

  HeapUse(VmView vm, long heap) {
    this.vm = vm;
    this.heap = heap;
    try {
      find();
    } catch (UnsupportedVmException | Unreadable notInThisRelease) {
      added.clear();
      subtracted.clear();
    }
  }

  /** 0 if it is not known. */
  long bytes() {
    long bytes = 0;
    for (long at : added) {
      bytes += vm.memory.word(at);
    }
    for (long at : subtracted) {
      bytes -= vm.memory.word(at);
    }
    return bytes;
  }

  private void find() {
    if (vm.isOn("UseG1GC")) {
      added.add(heap + offset("G1CollectedHeap::_summary_bytes_used"));
    } else if (vm.usesShenandoah) {
      added.add(heap + offset("ShenandoahHeap::_used"));
    } else if (vm.usesZ) {
      // JDK 21 to 23 have two collectors of that name.
      String z = vm.structs.has("XHeap::_page_allocator") && !vm.isOn("ZGenerational") ? "X" : "Z";
      long allocator = offset(z + "CollectedHeap::_heap") + offset(z + "Heap::_page_allocator");
      added.add(heap + allocator + offset(z + "PageAllocator::_used"));
    } else if (vm.isOn("UseParallelGC")) {
      spaces(
          follow(heap, "ParallelScavengeHeap::_young_gen"),
          "PSYoungGen",
          follow(follow(heap, "ParallelScavengeHeap::_old_gen"), "PSOldGen::_object_space"),
          offset("MutableSpace::_bottom", "ImmutableSpace::_bottom"),
          offset("MutableSpace::_top"));
    } else if (vm.isOn("UseSerialGC")) {
      long young =
          offset(
              "SerialHeap::_young_gen", "GenCollectedHeap::_young_gen", "GenCollectedHeap::_gens");
      long old = vm.memory.word(heap + young + Long.BYTES);
      spaces(
          vm.memory.word(heap + young),
          "DefNewGeneration",
          follow(old, "TenuredGeneration::_the_space", "OneContigSpaceCardGeneration::_the_space"),
          offset("ContiguousSpace::_bottom", "Space::_bottom"),
          offset("ContiguousSpace::_top"));
    }
  }

  /** The two spaces of survivors take turns, so both count. */
  private void spaces(long young, String youngType, long oldSpace, long bottom, long top) {
    List<Long> spaces = new ArrayList<>(List.of(oldSpace));
    for (String field : List.of("::_eden_space", "::_from_space", "::_to_space")) {
      spaces.add(follow(young, youngType + field));
    }
    for (long space : spaces) {
      added.add(space + top);
      subtracted.add(space + bottom);
    }
  }

  private long follow(long object, String... names) {
    long at = offset(names);
    return vm.memory.word(at < LEAST_ADDRESS ? object + at : at);
  }

  /** Of the first of some names that this release has. */
  private long offset(String... names) {
    return vm.structs.get(Stream.of(names).filter(vm.structs::has).findFirst().orElse(names[0]));
  }
}
