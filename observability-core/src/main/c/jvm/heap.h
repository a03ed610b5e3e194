// Follows references in the Java heap with no help from the VM. All of it is signal-safe, and no
// read can fault. HeapLayout.java fills in the layout.
#pragma once
#include <stdbool.h>
#include <stdint.h>

#include "layouts.h"

enum collector {
  COLLECTOR_UNKNOWN,  // its references cannot be followed
  COLLECTOR_PAUSING,  // moves objects only while Java stands still
  COLLECTOR_SHENANDOAH,
  COLLECTOR_Z,
  COLLECTOR_GENERATIONAL_Z,
};

extern struct heap_layout heap;

// Each gives the address of an object, or 0. What is read there may be junk: see heap_held_still.
uintptr_t heap_root(uintptr_t handle);
uintptr_t heap_field(uintptr_t object, int64_t offset);

// Reads with no system call. Only for a thread in Java code, under a collector that pauses.
uintptr_t heap_field_while_in_java(uintptr_t handle, int64_t offset);

// -1 while the heap cannot be read.
int64_t heap_epoch(void);

// Whether no pause has moved objects since heap_epoch. If heap_moves_concurrently, a reader must
// also follow its references a second time, and arrive at the same addresses.
bool heap_held_still(int64_t epoch);
bool heap_moves_concurrently(void);
