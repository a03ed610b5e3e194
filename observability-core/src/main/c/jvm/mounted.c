// Only a virtual thread's carrier changes its chunks, and the carrier stands still while it is
// sampled. So the copy is right unless a collector moved something, or the carrier was stopped in
// the middle of freezing or thawing frames. The walker tells most of the latter by the stack.
#include "mounted.h"

#include <string.h>

#include "../probe.h"
#include "heap.h"

struct mounted_layout mounted_fields;

// A chunk's top frame has its return address and frame pointer just below sp.
enum { LINK_WORDS = 2, CHUNK_HEADER_BYTES = 96, PART_ALIGNMENT = 8 };

// A JavaThread has the handle of its platform thread's object, and then that of the current one.
static uintptr_t platform_handle(uintptr_t java_thread, bool own) {
  return peek(java_thread + vm.virtual_thread_handle - 8, 8, own);
}

static uintptr_t current_handle(uintptr_t java_thread, bool own) {
  return peek(java_thread + vm.virtual_thread_handle, 8, own);
}

int64_t current_java_id(int64_t platform_id, uintptr_t java_thread, bool own) {
  if (platform_id == 0) return 0;
  if (vm.current_thread_id != 0) return (int64_t)peek(java_thread + vm.current_thread_id, 8, own);
  if (vm.virtual_thread_handle == 0) return platform_id;
  uintptr_t current = current_handle(java_thread, own);
  uintptr_t platform = platform_handle(java_thread, own);
  bool same = current == 0 || platform == 0 || peek(current, 8, own) == peek(platform, 8, own);
  return same ? platform_id : java_id_behind(current);
}

static void find_name(uintptr_t thread, struct mounted_places *places) {
  uintptr_t string = heap_field(thread, objects.thread_name, false);
  uintptr_t text = heap_field(string, objects.string_value, false);
  places->name_coder = text == 0 ? NO_NAME : (int64_t)read_word(string + objects.string_coder, 1);
  if (text != 0) {
    size_t length = read_word(text + heap.array_length, 4);
    places->name.start = text + heap.array_bytes;
    places->name.bytes = length > MAX_VIRTUAL_NAME_BYTES ? MAX_VIRTUAL_NAME_BYTES : length;
  }
}

static int64_t header_int(const char *header, int64_t offset) {
  int32_t value;
  memcpy(&value, header + offset, sizeof value);
  return value;
}

// Returns false for something that is no chunk.
static bool find_frames(uintptr_t chunk, struct heap_range *frames) {
  char header[CHUNK_HEADER_BYTES];
  size_t length = (size_t)mounted_fields.chunk_stack;
  if (length > sizeof header || read_memory(header, chunk, length) != length) return false;
  int64_t size = header_int(header, mounted_fields.chunk_size),
          sp = header_int(header, mounted_fields.chunk_sp);
  int64_t bottom = mounted_fields.chunk_bottom != 0
                       ? header_int(header, mounted_fields.chunk_bottom)
                       : size - header_int(header, mounted_fields.chunk_arguments);
  frames->start = chunk + length + 8 * (size_t)(sp - LINK_WORDS);
  frames->bytes = sp >= bottom ? 0 : 8 * (size_t)(bottom - sp + LINK_WORDS);
  return sp >= LINK_WORDS && bottom <= size;
}

static void find_chunks(uintptr_t carrier, size_t limit, struct mounted_places *places) {
  uintptr_t chunk =
      heap_field(heap_field(carrier, mounted_fields.carried_continuation, false), mounted_fields.tail, false);
  for (int seen = 0; chunk != 0 && !places->cut; seen++) {
    struct heap_range frames;
    if (seen == 2 * MAX_CHUNKS || !find_frames(chunk, &frames)) {
      places->chunk_count = 0;
      return;
    }
    if (frames.bytes > limit || (frames.bytes > 0 && places->chunk_count == MAX_CHUNKS)) {
      places->cut = 1;
      frames.bytes = places->chunk_count == MAX_CHUNKS ? 0 : limit & -8;
    }
    if (frames.bytes > 0) places->chunks[places->chunk_count++] = frames;
    limit -= frames.bytes;
    chunk = heap_field(chunk, mounted_fields.chunk_parent, false);
  }
}

// From JDK 24 on, the VM freezes a virtual thread that has to wait for a monitor.
static bool may_be_preempting(uintptr_t java_thread) {
  return (int64_t)read_word(java_thread + vm.state, 4) == vm.state_in_vm &&
         (read_word(java_thread + mounted_fields.pending_monitor, 8) != 0 ||
          read_word(java_thread + mounted_fields.waiting_monitor, 8) != 0);
}

static void find_places(uintptr_t java_thread, size_t limit, struct mounted_places *places) {
  memset(places, 0, sizeof *places);
  find_name(heap_root(current_handle(java_thread, false), false), places);
  if (!may_be_preempting(java_thread)) {
    find_chunks(heap_root(platform_handle(java_thread, false), false), limit, places);
  }
}

static size_t frozen_bytes(const struct mounted_places *places) {
  size_t bytes = 0;
  for (int i = 0; i < places->chunk_count; i++) bytes += 8 + places->chunks[i].bytes;
  return bytes;
}

size_t mounted_most_bytes(size_t limit) {
  return PART_ALIGNMENT + sizeof(struct mounted_part) + 8 * MAX_CHUNKS + limit + MAX_VIRTUAL_NAME_BYTES;
}

size_t mounted_find(struct mounted *mounted, uintptr_t java_thread, int64_t platform_id, bool own,
                    size_t limit) {
  mounted->java_thread = java_thread;
  mounted->limit = limit;
  bool carries = java_thread != 0 && mounted_fields.tail != 0 &&
                 current_java_id(platform_id, java_thread, own) != platform_id;
  mounted->epoch = carries ? heap_epoch() : -1;
  if (mounted->epoch < 0) return 0;
  find_places(java_thread, limit, &mounted->places);
  return PART_ALIGNMENT + sizeof(struct mounted_part) + frozen_bytes(&mounted->places) +
         mounted->places.name.bytes;
}

static bool copy_range(char **into, struct heap_range range) {
  *into += range.bytes;
  return range.bytes == 0 || read_memory(*into - range.bytes, range.start, range.bytes) == range.bytes;
}

// Not inlined, so that its room on the stack is taken only under the collectors that need it.
__attribute__((noinline)) static bool is_where_it_was(const struct mounted *mounted) {
  struct mounted_places again;
  find_places(mounted->java_thread, mounted->limit, &again);
  return memcmp(&again, &mounted->places, sizeof again) == 0;
}

size_t mounted_copy(const struct mounted *mounted, struct sample *sample) {
  if (mounted->epoch < 0) return 0;
  const struct mounted_places *places = &mounted->places;
  char *stack_end = (char *)(sample + 1) + sample->stack_length;
  struct mounted_part *part = (void *)(stack_end + -sample->stack_length % PART_ALIGNMENT);
  *part = (struct mounted_part){(uint32_t)frozen_bytes(places), (uint16_t)places->name.bytes,
                                (uint8_t)places->name_coder, (uint8_t)places->cut};
  char *at = (char *)(part + 1);
  for (int i = 0; i < places->chunk_count; i++) {
    *(uint64_t *)at = places->chunks[i].bytes / 8;
    at += 8;
    if (!copy_range(&at, places->chunks[i])) return 0;
  }
  if (!copy_range(&at, places->name) || (heap_moves_concurrently() && !is_where_it_was(mounted)) ||
      !heap_held_still(mounted->epoch)) {
    return 0;
  }
  sample->flags |= SAMPLE_MOUNTED;
  return (size_t)(at - stack_end);
}
