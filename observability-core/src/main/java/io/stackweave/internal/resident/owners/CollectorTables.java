package io.stackweave.internal.resident.owners;

import static io.stackweave.internal.resident.space.ResidentWords.PAGE;

import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.hotspot.tables.Statics;
import io.stackweave.internal.hotspot.tables.VmStructs;
import io.stackweave.internal.resident.account.Part;
import io.stackweave.internal.resident.space.AddressSpace;
import io.stackweave.internal.resident.space.Area;
import io.stackweave.internal.resident.space.Range;
import io.stackweave.internal.target.Memory;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The tables that a collector maps beside the heap. HotSpot exports few of them, but the
 * collector's objects hold the bounds of each, and no other pair of words there looks like that:
 * two ends of whole pages, a small share of the heap apart, with no other owner in between.
 */
final class CollectorTables {
  private static final int DEPTH = 3;
  private static final int ROOT_BYTES = 3072, OBJECT_BYTES = 384;
  private static final int MAX_OBJECTS = 1500;

  /** A bitmap has a bit or two for a word, and a card table a byte for 64 words. */
  private static final int HEAP_PER_BITMAP = 64, HEAP_PER_CARD = 512;

  private static final long LARGE_PAGE = 2 << 20;

  private static final List<String> ROOTS =
      List.of(
          "Universe::_collectedHeap", "BarrierSet::_barrier_set", "ParallelScavengeHeap::_old_gen");

  private final AddressSpace space;
  private final HotSpot vm;
  private final long maxHeap;
  private final Set<Long> seen = new HashSet<>();

  CollectorTables(AddressSpace space, HotSpot vm, long maxHeap) {
    this.space = space;
    this.vm = vm;
    this.maxHeap = maxHeap;
  }

  void claim() {
    VmStructs structs = vm.threads().structs();
    if ((vm.flags().isOn("UseSerialGC") || vm.flags().isOn("UseParallelGC"))
        && structs.has("CardTableBarrierSet::_card_table")) {
      claimCards(structs);
    }
    List<Long> objects = new ArrayList<>();
    if (vm.flags().isOn("UseParallelGC")) {
      Statics.COMPACTION_TABLES.forEach(name -> scan(vm.facts().symbol(name), 128, objects));
    }
    for (String root : ROOTS) {
      scan(space.words().wordOrZero(structs.getOrZero(root)), ROOT_BYTES, objects);
    }
    for (int depth = 1; depth < DEPTH; depth++) {
      List<Long> level = List.copyOf(objects);
      objects.clear();
      level.forEach(object -> scan(object, OBJECT_BYTES, objects));
    }
  }

  /** This one is exported, and has its size before its address. */
  private void claimCards(VmStructs structs) {
    Memory memory = vm.memory();
    long barriers = memory.word(structs.get("BarrierSet::_barrier_set"));
    long table = memory.word(barriers + structs.get("CardTableBarrierSet::_card_table"));
    long start = memory.word(table + structs.get("CardTable::_byte_map"));
    long size = memory.word(table + structs.get("CardTable::_byte_map_size"));
    space.claim(new Range(start, start + size), Part.GC_TABLES);
  }

  private void scan(long object, int bytes, List<Long> found) {
    long first = 0;
    for (long at = object; object != 0 && at < object + bytes; at += Long.BYTES) {
      long second = space.words().wordOrZero(at);
      if (first > 0 && first % PAGE == 0 && second > 0) {
        claimTable(first, second);
      }
      if (second % PAGE != 0 && mayBeObject(second) && seen.add(second)) {
        found.add(second);
      }
      first = second;
    }
  }

  private boolean mayBeObject(long address) {
    if (address % Long.BYTES != 0 || seen.size() >= MAX_OBJECTS || !space.isAnonymous(address)) {
      return false;
    }
    Part owner = space.ownerOf(address);
    return owner == Part.MALLOC_USED || owner == Part.UNKNOWN;
  }

  /** The second word is its end, or its size in bytes or in words. */
  private void claimTable(long start, long second) {
    long size = second > start ? second - start : isTable(second) ? second : second * Long.BYTES;
    boolean plausible =
        second > start ? size % PAGE == 0 && size <= maxHeap / 16 + LARGE_PAGE : isTable(size);
    Range table = new Range(start, start + size);
    Area area = space.areaAt(start);
    if (plausible
        && (area == null || area.isAnonymous())
        && space.unclaimed(table).equals(List.of(table))) {
      space.claim(table, Part.GC_TABLES);
    }
  }

  private boolean isTable(long size) {
    for (long exact :
        new long[] {
          2 * maxHeap / HEAP_PER_BITMAP, maxHeap / HEAP_PER_BITMAP, maxHeap / HEAP_PER_CARD
        }) {
      if (size >= exact && size <= exact + Math.min(LARGE_PAGE, exact / 2) && size % PAGE == 0) {
        return true;
      }
    }
    return false;
  }
}
