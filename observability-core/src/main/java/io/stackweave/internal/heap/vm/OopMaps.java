package io.stackweave.internal.heap.vm;

import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.hotspot.tables.Blob;
import io.stackweave.internal.hotspot.tables.CompressedInts;
import io.stackweave.internal.hotspot.tables.Ledger;
import io.stackweave.internal.hotspot.tables.UnsupportedVmException;
import io.stackweave.internal.hotspot.tables.VmStructs;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.Unreadable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where a compiled frame has references, as the JIT notes for each call and safepoint. */
final class OopMaps {
  private static final int SLOT_BYTES = 4;
  private static final int MAX_ENTRIES = 1 << 20;

  /** Offsets from the frame's stack pointer. */
  record Slots(List<Integer> wide, List<Integer> narrow, boolean inRegisters) {}

  private final HotSpot vm;
  private final Memory memory;
  private final VmStructs structs;
  private final CompressedInts ints;

  OopMaps(HotSpot vm) {
    this.vm = vm;
    memory = vm.memory();
    structs = vm.threads().structs();
    ints = new CompressedInts(new Ledger(memory, structs, vm.facts().release()), memory::u8);
  }

  /** Null if the JIT has noted nothing for this instruction. */
  @Nullable Slots at(long pc) {
    try {
      Blob blob = vm.codeCache().find(pc);
      long set =
          blob == null ? 0 : memory.word(blob.address() + structs.get("CodeBlob::_oop_maps"));
      if (blob == null || set == 0) {
        return null;
      }
      long offset = pc - blob.codeStart();
      return structs.has("OopMapSet::_om_data") ? inList(set, offset) : inTable(set, offset);
    } catch (Unreadable | UnsupportedVmException unknown) {
      return null;
    }
  }

  /** A header, then pairs of an instruction and the place of its map, then the maps. */
  private @Nullable Slots inTable(long set, long offset) {
    int count = count(set + structs.get("ImmutableOopMapSet::_count"));
    long pairBytes = structs.get("sizeof ImmutableOopMapPair");
    long pairs = set + structs.get("sizeof ImmutableOopMapSet");
    long maps = pairs + pairBytes * count;
    for (long pair = pairs; pair < maps; pair += pairBytes) {
      if (memory.i32(pair + structs.get("ImmutableOopMapPair::_pc_offset")) == offset) {
        long map = maps + memory.i32(pair + structs.get("ImmutableOopMapPair::_oopmap_offset"));
        return decode(
            map + structs.get("sizeof ImmutableOopMap"),
            count(map + structs.get("ImmutableOopMap::_count")));
      }
    }
    return null;
  }

  /** As JDK 8 has them. */
  private @Nullable Slots inList(long set, long offset) {
    long maps = memory.word(set + structs.get("OopMapSet::_om_data"));
    for (int index = count(set + structs.get("OopMapSet::_om_count")) - 1; index >= 0; index--) {
      long map = memory.word(maps + (long) Long.BYTES * index);
      if (memory.i32(map + structs.get("OopMap::_pc_offset")) == offset) {
        return decode(
            memory.word(map + structs.get("OopMap::_omv_data")),
            count(map + structs.get("OopMap::_omv_count")));
      }
    }
    return null;
  }

  private Slots decode(long data, int count) {
    List<Integer> wide = new ArrayList<>();
    List<Integer> narrow = new ArrayList<>();
    boolean inRegisters = false;
    long firstOnStack = firstOnStack();
    ints.position = data;
    for (int entry = 0; entry < count; entry++) {
      int value = ints.unsigned();
      long type = value & constant("type_mask_in_place");
      long slot = (value >>> constant("register_shift")) - firstOnStack;
      if (type == constant("callee_saved_value") || type == constant("derived_oop_value")) {
        int unusedPartner = ints.unsigned();
      } else if (type == constant("oop_value") || type == constant("narrowoop_value")) {
        inRegisters |= slot < 0;
        if (slot >= 0) {
          (type == constant("oop_value") ? wide : narrow).add((int) slot * SLOT_BYTES);
        }
      }
    }
    return new Slots(wide, narrow, inRegisters);
  }

  /** Newer VMs keep an address for this number, which is the count of registers, rounded up. */
  private long firstOnStack() {
    long stored = memory.word(structs.get("VMRegImpl::stack0"));
    return stored < MAX_ENTRIES
        ? stored
        : (structs.get("ConcreteRegisterImpl::number_of_registers") + 7) & -8;
  }

  private long constant(String name) {
    return structs.get("OopMapValue::" + name);
  }

  private int count(long address) {
    return Unreadable.within(memory.i32(address), 0, MAX_ENTRIES);
  }
}
