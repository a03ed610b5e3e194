// What a sample needs from the Java heap while its thread carries a virtual one: that thread's id
// and name, and its older frames, which a yield has left frozen in a chain of StackChunk objects.
// All of it is signal-safe.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "layouts.h"

extern struct mounted_layout mounted_fields;

enum { MAX_CHUNKS = 32, MAX_VIRTUAL_NAME_BYTES = 1024 };

struct heap_range {
  uintptr_t start;
  size_t bytes;
};

// Where those things lie, for as long as nothing moves.
struct mounted_places {
  struct heap_range name;
  int64_t name_coder;  // NO_NAME if it was not found
  int64_t chunk_count;
  int64_t cut;
  struct heap_range chunks[MAX_CHUNKS];
};

struct mounted {
  uintptr_t java_thread;
  size_t limit;
  int64_t epoch;
  struct mounted_places places;
};

// The Java thread that runs on a JavaThread now, virtual or not; 0 if that cannot be told.
int64_t current_java_id(int64_t platform_id, uintptr_t java_thread, bool own);

// Returns how many bytes mounted_copy may write: 0 unless a virtual thread is mounted, and at most
// mounted_most_bytes(limit).
size_t mounted_find(struct mounted *mounted, uintptr_t java_thread, int64_t platform_id, bool own,
                    size_t limit);
size_t mounted_most_bytes(size_t limit);

// Writes a struct mounted_part after the sample's stack, unless objects have moved since
// mounted_find. Returns by how many bytes the sample has grown.
size_t mounted_copy(const struct mounted *mounted, struct sample *sample);
