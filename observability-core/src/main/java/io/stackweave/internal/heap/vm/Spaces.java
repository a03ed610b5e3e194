package io.stackweave.internal.heap.vm;

import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.hotspot.tables.VmFlags;
import io.stackweave.internal.hotspot.tables.VmStructs;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.Unreadable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** The parts of the heap that hold objects, under G1, Parallel and Serial. */
public final class Spaces {
  private static final int G1_YOUNG = 2;
  private static final int MAX_REGIONS = 1 << 20;

  /** Objects lie from the start to the top. */
  record Space(long start, long top, boolean young) {}

  private final Memory memory;
  private final VmStructs structs;
  private final long heap;
  private final List<Space> spaces = new ArrayList<>();

  private Spaces(HotSpot vm) {
    memory = vm.memory();
    structs = vm.threads().structs();
    heap = memory.word(structs.get("Universe::_collectedHeap"));
  }

  /** The name of the VM's collector if its heap cannot be read; otherwise empty. */
  public static String unknownCollector(VmFlags flags) {
    return Stream.of("ZGC", "ShenandoahGC", "ConcMarkSweepGC", "EpsilonGC")
        .filter(name -> flags.isOn("Use" + name))
        .map(name -> name.replaceFirst("(?<=..)GC$", ""))
        .findFirst()
        .orElse("");
  }

  /** In order of address. */
  static List<Space> of(HotSpot vm) {
    Spaces finder = new Spaces(vm);
    if (vm.flags().isOn("UseG1GC")) {
      finder.g1();
    } else if (vm.flags().isOn("UseParallelGC")) {
      finder.parallel();
    } else {
      finder.serial();
    }
    finder.spaces.sort(Comparator.comparingLong(Space::start));
    return finder.spaces;
  }

  /** Whether the collector may be in the middle of moving objects. */
  static boolean isCollecting(HotSpot vm) {
    Spaces finder = new Spaces(vm);
    return finder.memory.u8(finder.heap + finder.at("CollectedHeap::_is_stw_gc_active")) != 0;
  }

  private void g1() {
    long table =
        heap
            + at("G1CollectedHeap::_hrm")
            + at("G1HeapRegionManager::_regions", "HeapRegionManager::_regions");
    long regions = memory.word(table + at("G1HeapRegionTable::_base"));
    int count =
        Unreadable.within(memory.word(table + at("G1HeapRegionTable::_length")), 0, MAX_REGIONS);
    long bottom = at("G1HeapRegion::_bottom", "HeapRegion::_bottom", "Space::_bottom");
    long top =
        at(
            "G1HeapRegion::_top",
            "HeapRegion::_top",
            "G1ContiguousSpace::_top",
            "G1OffsetTableContigSpace::_top");
    long type =
        Math.max(structs.getOrZero("G1HeapRegion::_type"), structs.getOrZero("HeapRegion::_type"));
    long covered = 0;
    for (int index = 0; index < count; index++) {
      long region = memory.word(regions + (long) Long.BYTES * index);
      // In JDK 8 the first region of a humongous object reaches over the others.
      if (region != 0 && memory.word(region + bottom) >= covered) {
        boolean young = type != 0 && (memory.i32(region + type) & G1_YOUNG) != 0;
        covered = memory.word(region + top);
        add(memory.word(region + bottom), covered, young);
      }
    }
  }

  private void parallel() {
    long young = memory.word(at("ParallelScavengeHeap::_young_gen"));
    long old = memory.word(at("ParallelScavengeHeap::_old_gen"));
    long bottom = at("MutableSpace::_bottom", "ImmutableSpace::_bottom");
    long top = at("MutableSpace::_top");
    addGenerations("PSYoungGen", young, old + at("PSOldGen::_object_space"), bottom, top);
  }

  private void serial() {
    long young, old;
    if (structs.has("GenCollectedHeap::_gens")) {
      young = heap + at("GenCollectedHeap::_gens");
      old = young + Long.BYTES;
    } else {
      young = heap + at("SerialHeap::_young_gen", "GenCollectedHeap::_young_gen");
      old = heap + at("SerialHeap::_old_gen", "GenCollectedHeap::_old_gen");
    }
    addGenerations(
        "DefNewGeneration",
        memory.word(young),
        memory.word(old)
            + at("TenuredGeneration::_the_space", "OneContigSpaceCardGeneration::_the_space"),
        at("ContiguousSpace::_bottom", "Space::_bottom"),
        at("ContiguousSpace::_top"));
  }

  private void addGenerations(String youngType, long young, long oldSlot, long bottom, long top) {
    for (String name : List.of("::_eden_space", "::_from_space", "::_to_space")) {
      long space = memory.word(young + at(youngType + name));
      add(memory.word(space + bottom), memory.word(space + top), true);
    }
    long old = memory.word(oldSlot);
    add(memory.word(old + bottom), memory.word(old + top), false);
  }

  private void add(long start, long top, boolean young) {
    if (top > start) {
      spaces.add(new Space(start, top, young));
    }
  }

  /** Collectors move these fields between their classes, so the first that exists counts. */
  private long at(String... names) {
    return structs.get(Stream.of(names).filter(structs::has).findFirst().orElse(names[0]));
  }
}
