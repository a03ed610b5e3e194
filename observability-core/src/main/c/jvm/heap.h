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

// Whether the heap can be read with no system call: a collector that pauses waits for this thread.
bool heap_stands_still(uintptr_t java_thread, bool own);

// Each gives the address of an object, or 0. What is read there may be junk: see heap_held_still.
// `own` is for a handle of the calling thread, and `still` is what heap_stands_still has said.
uintptr_t heap_root(uintptr_t handle, bool own);
uintptr_t heap_field(uintptr_t object, int64_t offset, bool still);

// -1 while the heap cannot be read.
int64_t heap_epoch(void);

// Whether no pause has moved objects since heap_epoch. If heap_moves_concurrently, a reader must
// also follow its references a second time, and arrive at the same addresses.
bool heap_held_still(int64_t epoch);
bool heap_moves_concurrently(void);
