// Tells Java the name that a thread has when it is sampled. The JVM has no event for a new name, and
// the kernel keeps only 15 bytes of it, so it is read from the heap. All of it is signal-safe.
#include "heap.h"
#include "probe.h"

enum { MAX_NAME_BYTES = 1024 };

// Outside Java code the heap is read through the kernel, which costs more than the rest of a sample.
// Only allocations are sampled this often.
static const int64_t SHORTEST_REREAD = MILLISECOND / 4;

// Returns 0 if it is not known, or if it has been told and was read a moment ago.
static uintptr_t name_string(struct slot *slot, uintptr_t java_thread, bool own, bool told) {
  uintptr_t handle = peek(java_thread + vm.thread_handle, 8, own);
  if (own && !heap_moves_concurrently() &&
      (int64_t)peek(java_thread + vm.state, 4, true) == vm.state_in_java) {
    return heap_field_while_in_java(handle, java.thread_name);
  }
  if (own) {
    int64_t now = monotonic_time();
    if (told && now - slot->name_read_at < SHORTEST_REREAD) return 0;
    slot->name_read_at = now;
  }
  return heap_field(heap_root(handle), java.thread_name);
}

static bool write_name(struct slot *slot, int channel, uintptr_t string, int64_t epoch) {
  uintptr_t text = heap_field(string, java.string_value);
  if (text == 0) return false;
  size_t length = read_word(text + heap.array_length, 4);
  if (length > MAX_NAME_BYTES) length = MAX_NAME_BYTES;
  uint64_t seal;
  struct thread_name *name = (void *)ring_reserve(channel, sizeof *name + length, &seal);
  if (name == NULL) return false;
  name->coder = (int32_t)read_word(string + java.string_coder, 1);
  name->length = (int32_t)length;
  bool right = read_memory(name->text, text + heap.array_bytes, length) == length &&
               (!heap_moves_concurrently() || heap_field(string, java.string_value) == text) &&
               heap_held_still(epoch);
  describe_record(&name->record, right ? RECORD_NAME : RECORD_PADDING, slot, channel, 0);
  ring_commit(&name->record, seal);
  return right;
}

// A string never changes, and between two collections no other takes its address. So a name is
// copied only when its address is new, or a collection has run.
void follow_name(struct slot *slot, int channel, uintptr_t java_thread, bool own) {
  bool readable = java_thread != 0 && vm.thread_handle != 0 && java.string_coder != 0;
  int64_t epoch = readable && channels[channel].kind != CHANNEL_SNAPSHOT ? heap_epoch() : -1;
  _Atomic uint64_t *told = &slot->name_keys[channel / CLIENT_CHANNELS];
  uintptr_t string = epoch < 0 ? 0 : name_string(slot, java_thread, own, *told != 0);
  uint64_t key = string ^ (uint64_t)epoch << 48;
  if (string != 0 && *told != key && write_name(slot, channel, string, epoch)) *told = key;
}
