// The structures in which Java tells the probe where HotSpot keeps things. Java fills them by the
// names that stand here, and refuses to load if either side has a field that the other lacks.
#pragma once
#include <stdint.h>

#include "record.h"

#define NAMED_STRUCT(name, ...) \
  struct name {                 \
    int64_t __VA_ARGS__;        \
  };                            \
  __attribute__((unused)) static const char name##_fields[] = #__VA_ARGS__

// From JavaThreads.java. Set while the probe is idle; an offset of 0 means that it is absent.
NAMED_STRUCT(vm_layout,
             anchor, state, stack_base, stack_size, os_thread, os_thread_id, os_thread_state,
             thread_handle,          // of the platform thread's object
             current_thread_id,      // of the mounted virtual thread, where the VM keeps it natively
             virtual_thread_handle,  // otherwise it is read from the heap
             safepoint_state,        // an address
             stamp_addresses[STAMP_COUNT], stamp_sizes[STAMP_COUNT], state_in_java, state_in_vm);

// From HeapLayout.java.
NAMED_STRUCT(heap_layout,
             collector,
             collecting, collections,  // addresses
             reference_bytes, reference_base, reference_shift, array_length, array_bytes,
             // ZGC: the addresses of two masks, and of the tables that say where objects have gone.
             good_mask, stale_mask, offset_mask, young_table, old_table,
             forwarding_start, forwarding_shift, forwarding_length, forwarding_entries);

// From Continuations.java. All but the first two are 0 if they are not known.
NAMED_STRUCT(mounted_layout,
             pending_monitor, waiting_monitor,  // in a JavaThread
             thread_name, carried_continuation, string_value, string_coder, tail,
             chunk_parent, chunk_size, chunk_sp, chunk_bottom, chunk_arguments, chunk_stack);
