package io.stackweave.internal.hotspot;

import io.stackweave.internal.hotspot.tables.VmStructs;

/** The addresses that are reserved for the Java heap. Empty under a collector that keeps none. */
public record HeapRange(long start, long bytes) {
  public static final HeapRange UNKNOWN = new HeapRange(0, 0);

  public static HeapRange of(HotSpot vm) {
    VmStructs structs = VmStructs.read(vm.memory(), vm.facts());
    if (!structs.has("CollectedHeap::_reserved") || !structs.has("MemRegion::_word_size")) {
      return UNKNOWN;
    }
    long region =
        vm.memory().word(structs.get("Universe::_collectedHeap"))
            + structs.get("CollectedHeap::_reserved");
    return new HeapRange(
        vm.memory().word(region + structs.get("MemRegion::_start")),
        Long.BYTES * vm.memory().word(region + structs.get("MemRegion::_word_size")));
  }
}
