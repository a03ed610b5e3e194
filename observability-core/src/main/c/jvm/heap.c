// A concurrent collector leaves references to where an object was, and mends each when Java loads
// it. The handler may not call that barrier, so it looks the new address up, and changes nothing.
#include "heap.h"

#include "../probe.h"

struct heap_layout heap;

// An object that Shenandoah has copied has its new address in its first word, marked so.
enum { FORWARDED = 3 };

// ZGC's tables have an entry for each 2 MB of addresses. It leads to a hash table whose entries
// hold a flag, the new offset in the heap, and the object's old index in its page.
enum { GRANULE_SHIFT = 21, OFFSET_BITS = 45, MAX_PROBES = 256 };

// In a generational reference, four bits tell as of which relocation the address is right.
enum { COLOUR_SHIFT = 12, COLOUR_MASK = 15, ADDRESS_SHIFT = 16, OLD_TO_OLD = 0x30 };

static uint64_t global(int64_t address) { return *(volatile uint64_t *)address; }

// Thomas Wang's hash of 32 bits, by which ZGC places its entries.
static uint32_t scatter(uint32_t index) {
  uint32_t mixed = index * 32767 - 1;
  mixed = (mixed ^ mixed >> 12) * 5;
  mixed = (mixed ^ mixed >> 4) * 2057;
  return mixed ^ mixed >> 16;
}

static uintptr_t forwarding_of(int64_t table, uintptr_t address) {
  return read_word((uintptr_t)table + 8 * ((address & (uint64_t)heap.offset_mask) >> GRANULE_SHIFT), 8);
}

// An object that has no entry has not moved yet.
static uintptr_t relocated(uintptr_t forwarding, uintptr_t address) {
  if (forwarding == 0) return address;
  uint64_t offset = address & (uint64_t)heap.offset_mask;
  uint64_t index = (offset - read_word(forwarding + heap.forwarding_start, 8)) >>
                   (read_word(forwarding + heap.forwarding_shift, 8) & 63);
  uint64_t mask = read_word(forwarding + heap.forwarding_length, 8) - 1;
  uint64_t home = scatter((uint32_t)index);
  for (uint64_t probe = 0; probe < MAX_PROBES; probe++) {
    uint64_t entry = read_word(forwarding + heap.forwarding_entries + 8 * ((home + probe) & mask), 8);
    if ((entry & 1) == 0) return address;
    if (entry >> (OFFSET_BITS + 1) == index) {
      return address - offset + (entry >> 1 & ((1ULL << OFFSET_BITS) - 1));
    }
  }
  return 0;
}

static uintptr_t z_object(uint64_t reference) {
  uintptr_t address = (reference & (uint64_t)heap.offset_mask) | global(heap.good_mask);
  bool stale = (reference & global(heap.stale_mask)) != 0;
  return stale ? relocated(forwarding_of(heap.old_table, address), address) : address;
}

// The four bits have one that is set, and the address then starts right above it; or one that is
// clear, and the address starts above all four. That one's number is the colour: its low bit flips
// with each relocation of the young generation, and its high bit with each of the old.
static bool has_one_bit_set(uint64_t reference) {
  uint64_t bits = reference >> COLOUR_SHIFT & COLOUR_MASK;
  return (bits & (bits - 1)) == 0;
}

static int colour_of(uint64_t reference) {
  uint64_t bits = has_one_bit_set(reference) ? reference : ~reference;
  return __builtin_ctzll(bits >> COLOUR_SHIFT | 8);
}

static uintptr_t generational_z_object(uint64_t reference) {
  if (reference >> ADDRESS_SHIFT == 0) return 0;
  int colour = colour_of(reference);
  uintptr_t address = reference >> (has_one_bit_set(reference) ? COLOUR_SHIFT + colour + 1 : ADDRESS_SHIFT);
  int flipped = colour ^ colour_of(global(heap.good_mask));
  uintptr_t forwarding = 0;
  if (flipped == 1 || (flipped == 3 && (reference & OLD_TO_OLD) != OLD_TO_OLD)) {
    forwarding = forwarding_of(heap.young_table, address);
  }
  if (flipped >= 2 && forwarding == 0) forwarding = forwarding_of(heap.old_table, address);
  return relocated(forwarding, address);
}

static uintptr_t object_of(uint64_t reference) {
  if (reference == 0) return 0;
  switch (heap.collector) {
    case COLLECTOR_PAUSING: return reference;
    case COLLECTOR_SHENANDOAH: {
      uint64_t mark = read_word(reference, 8);
      return (mark & FORWARDED) == FORWARDED && mark != FORWARDED ? mark - FORWARDED : reference;
    }
    case COLLECTOR_Z: return z_object(reference);
    case COLLECTOR_GENERATIONAL_Z: return generational_z_object(reference);
    default: return 0;
  }
}

uintptr_t heap_root(uintptr_t handle, bool own) { return handle == 0 ? 0 : object_of(peek(handle, 8, own)); }

uintptr_t heap_field(uintptr_t object, int64_t offset, bool still) {
  uint64_t stored = object == 0 ? 0 : peek(object + offset, (size_t)heap.reference_bytes, still);
  return stored == 0 ? 0 : object_of(heap.reference_base + (stored << heap.reference_shift));
}

bool heap_stands_still(uintptr_t java_thread, bool own) {
  return own && !heap_moves_concurrently() &&
         (int64_t)peek(java_thread + vm.state, 4, true) == vm.state_in_java;
}

int64_t heap_epoch(void) {
  if (heap.collector == COLLECTOR_UNKNOWN) return -1;
  atomic_thread_fence(memory_order_acquire);
  uint32_t collections = atomic_load((_Atomic uint32_t *)heap.collections);
  return atomic_load((_Atomic bool *)heap.collecting) ? -1 : (int64_t)collections;
}

bool heap_held_still(int64_t epoch) {
  // Twice, so that a pause which ends between the two loads is not missed.
  return epoch >= 0 && heap_epoch() == epoch && heap_epoch() == epoch;
}

bool heap_moves_concurrently(void) { return heap.collector != COLLECTOR_PAUSING; }
