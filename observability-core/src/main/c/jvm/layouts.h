// The structures in which Java tells the probe where HotSpot keeps things. Java fills them by the
// names that stand here, and refuses to load if either side has a field that the other lacks.
#pragma once
#include <stdint.h>

#include "../record.h"

#define NAMED_STRUCT(name, ...) \
  struct name {                 \
    int64_t __VA_ARGS__;        \
  };                            \
  __attribute__((unused)) static const char name##_fields[] = #__VA_ARGS__

// From JavaThreads.java. Set while the probe is idle; an offset of 0 means that it is absent.
NAMED_STRUCT(vm_layout, anchor, state, stack_base, stack_size, os_thread, os_thread_id, os_thread_state,
             thread_object,  // the platform thread's, or from JDK 16 on a handle of it
             thread_object_is_handle,
             current_thread_id,             // of the mounted virtual thread, where the VM keeps it natively
             virtual_thread_handle,         // otherwise it is read from the heap
             safepoint_state, libjvm_code,  // addresses
             inlining_flag,                 // that of DebugNonSafepoints, if it may be turned on
             stamp_addresses[STAMP_COUNT], stamp_sizes[STAMP_COUNT], state_in_java, state_in_vm);

// From ThreadObjects.java: fields of Thread and String. All are 0 if the heap cannot be read.
NAMED_STRUCT(object_layout, thread_id, thread_name, string_value, string_coder, thread_holder, daemon,
             priority);  // the last two are in the holder, if there is one

// From HeapLayout.java.
NAMED_STRUCT(heap_layout, collector, collecting, collections,  // addresses
             reference_bytes, reference_base, reference_shift, array_length, array_bytes,
             // ZGC: the addresses of two masks, and of the tables that say where objects have gone.
             good_mask, stale_mask, offset_mask, young_table, old_table, forwarding_start, forwarding_shift,
             forwarding_length, forwarding_entries);

// From Continuations.java. All but the first two are 0 if they are not known.
NAMED_STRUCT(mounted_layout, pending_monitor, waiting_monitor,  // in a JavaThread
             carried_continuation, tail, chunk_parent, chunk_size, chunk_sp, chunk_bottom, chunk_arguments,
             chunk_stack);

struct layouts {
  struct vm_layout vm;
  struct object_layout objects;
  struct heap_layout heap;
  struct mounted_layout mounted;
};
