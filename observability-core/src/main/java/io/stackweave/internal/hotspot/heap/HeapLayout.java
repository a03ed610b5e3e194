package io.stackweave.internal.hotspot.heap;

import io.stackweave.internal.hotspot.tables.Ledger;
import io.stackweave.internal.hotspot.tables.ProbeStruct;
import io.stackweave.internal.hotspot.tables.Statics;
import io.stackweave.internal.hotspot.tables.UnsupportedVmException;
import io.stackweave.internal.hotspot.tables.Varying;
import io.stackweave.internal.hotspot.tables.VmFlags;
import io.stackweave.internal.hotspot.tables.VmStructs;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.ProcessFacts;

/**
 * Tells the probe how to follow references under this VM's collector: {@code struct heap_layout}.
 */
public final class HeapLayout {
  private static final long UNKNOWN = 0, PAUSING = 1, SHENANDOAH = 2, Z = 3, GENERATIONAL_Z = 4;

  /** A generation's forwarding table follows its pointer to the page table, within these words. */
  private static final int GENERATION_REACH = 8;

  private final Memory memory;
  private final VmStructs structs;
  private final ProcessFacts facts;
  private final VmFlags flags;
  private final Ledger ledger;

  public HeapLayout(
      Memory memory, VmStructs structs, ProcessFacts facts, VmFlags flags, Ledger ledger) {
    this.memory = memory;
    this.structs = structs;
    this.facts = facts;
    this.flags = flags;
    this.ledger = ledger;
  }

  /** A VM whose heap is not understood loses only what the probe would have read there. */
  public ProbeStruct forProbe() {
    try {
      if (flags.isOn("UseZGC")) {
        ZPointers z = zPointers();
        return z.addTo(layout(z.generational() ? GENERATIONAL_Z : Z));
      }
      return ZPointers.NONE.addTo(layout(flags.isOn("UseShenandoahGC") ? SHENANDOAH : PAUSING));
    } catch (UnsupportedVmException fieldMissing) {
      return ZPointers.NONE.addTo(layout(UNKNOWN));
    }
  }

  /** Throws {@link UnsupportedVmException} if the collector's pointers cannot be followed. */
  public JavaHeap objects() {
    return new JavaHeap(memory, structs, ledger, flags, flags.isOn("UseZGC") ? zPointers() : null);
  }

  /** For a VM that uses ZGC. Throws {@link UnsupportedVmException} if its tables are not found. */
  public ZPointers zPointers() {
    return isGenerationalZ() ? generationalZ() : singleZ();
  }

  public boolean isGenerationalZ() {
    return flags.isOn("UseZGC")
        && structs.has("ZGlobalsForVMStructs::_ZPointerLoadGoodMask")
        && flags.find("ZGenerational").map(VmFlags.Flag::on).orElse(true);
  }

  private ProbeStruct layout(long collector) {
    boolean narrow = collector != UNKNOWN && flags.isOn("UseCompressedOops");
    boolean narrowClass =
        flags.find("UseCompressedClassPointers").map(VmFlags.Flag::on).orElse(true);
    long arrayLength = flags.isOn("UseCompactObjectHeaders") ? 8 : narrowClass ? 12 : 16;
    long alignment = ledger.value(Varying.BYTE_ARRAY_ALIGNMENT);
    boolean known = collector != UNKNOWN;
    return new ProbeStruct("heap_layout")
        .put("collector", collector)
        .put(
            "collecting",
            known ? collectedHeap() + structs.get("CollectedHeap::_is_stw_gc_active") : 0)
        .put(
            "collections",
            known ? collectedHeap() + structs.get("CollectedHeap::_total_collections") : 0)
        .put("reference_bytes", narrow ? Integer.BYTES : Long.BYTES)
        .put("reference_base", narrow ? memory.word(structs.get("CompressedOops::_base")) : 0)
        .put("reference_shift", narrow ? memory.i32(structs.get("CompressedOops::_shift")) : 0)
        .put("array_length", arrayLength)
        .put("array_bytes", (arrayLength + Integer.BYTES + alignment - 1) & -alignment);
  }

  /** While both kinds of ZGC exist, the names of the older one begin with X. */
  private ZPointers singleZ() {
    String z = structs.has("XHeap::_forwarding_table") ? "X" : "Z";
    long table = zHeap(z) + structs.get(z + "Heap::_forwarding_table");
    return zFields(z, global(z, "AddressGoodMask"), global(z, "AddressWeakBadMask"), table, table);
  }

  private ZPointers generationalZ() {
    return zFields(
        "Z",
        global("Z", "PointerLoadGoodMask"),
        0,
        forwardingTable(Statics.YOUNG_GENERATION),
        forwardingTable(Statics.OLD_GENERATION));
  }

  private ZPointers zFields(
      String z, long goodMask, long staleMask, long youngTable, long oldTable) {
    long map = structs.get(z + "GranuleMapForForwarding::_map");
    return new ZPointers(
        staleMask == 0,
        goodMask,
        staleMask,
        memory.word(global(z, "AddressOffsetMask")),
        memory.word(youngTable + map),
        memory.word(oldTable + map),
        structs.get(z + "Forwarding::_virtual") + structs.get(z + "VirtualMemory::_start"),
        structs.get(z + "Forwarding::_object_alignment_shift"),
        structs.get(z + "Forwarding::_entries"),
        structs.get("sizeof " + z + "Forwarding"));
  }

  private long forwardingTable(String generationSymbol) {
    long pageTable = zHeap("Z") + structs.get("ZHeap::_page_table");
    long symbol = facts.symbol(generationSymbol);
    for (int word = 0; symbol != 0 && word < GENERATION_REACH; word++) {
      long field = memory.word(symbol) + (long) Long.BYTES * word;
      if (memory.word(field) == pageTable) {
        return field + Long.BYTES;
      }
    }
    throw new UnsupportedVmException("ZGC's generations cannot be found");
  }

  /** The address of one of ZGC's global variables. */
  private long global(String z, String name) {
    String globals = z + "GlobalsForVMStructs::_";
    return memory.word(
        memory.word(structs.get(globals + "instance_p")) + structs.get(globals + z + name));
  }

  private long zHeap(String z) {
    return collectedHeap() + structs.get(z + "CollectedHeap::_heap");
  }

  private long collectedHeap() {
    return memory.word(structs.get("Universe::_collectedHeap"));
  }
}
