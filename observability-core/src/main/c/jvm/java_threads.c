// Tells which Java thread a kernel thread is, and what it is called when it is sampled. The JVM has no
// event for a new name, and the kernel keeps only 15 bytes of it, so it is read from the heap. All of
// it but the last function is signal-safe.
#include "../probe.h"
#include "heap.h"

enum { MAX_NAME_BYTES = 1024, UTF_16 = 1 };

// Outside Java code the heap is read through the kernel, which costs more than the rest of a sample.
// Only allocations are sampled this often.
static const int64_t SHORTEST_REREAD = MILLISECOND / 4;

struct java_layout java;
struct object_layout objects;

static uintptr_t thread_handle(uintptr_t java_thread, bool own) {
  uintptr_t field = java_thread + vm.thread_object;
  return vm.thread_object_is_handle ? peek(field, 8, own) : field;
}

int64_t java_id_behind(uintptr_t handle) {
  int64_t epoch = objects.thread_id == 0 ? -1 : heap_epoch();
  uintptr_t thread = epoch < 0 ? 0 : heap_root(handle, false);
  int64_t id = thread == 0 ? 0 : (int64_t)read_word(thread + objects.thread_id, 8);
  bool moved = heap_moves_concurrently() && heap_root(handle, false) != thread;
  return !moved && heap_held_still(epoch) ? id : 0;
}

void java_thread_tie(struct slot *slot, uintptr_t vm_thread) {
  if (atomic_exchange(&slot->vm_thread, vm_thread) != vm_thread) {
    slot->java_thread = 0;
    for (int client = 0; client < MAX_CLIENTS; client++) slot->name_keys[client] = 0;
  }
}

// The VM's other threads are smaller than a JavaThread, so the first look must not be able to fault.
uintptr_t java_thread_of(struct slot *slot, bool own) {
  uintptr_t thread = slot->vm_thread;
  bool known = slot->java_thread == thread;
  if (thread == 0 || peek(thread + java.terminated, 4, own && known) != java.not_terminated) return 0;
  if (!known) {
    // It gets its object a moment after it starts, and a collection may hide that.
    int64_t id = java_id_behind(thread_handle(thread, own));
    slot->java_id = id;
    if (id != 0) slot->java_thread = thread;
  }
  return thread;
}

static void describe_thread(struct thread_name *name, uintptr_t thread) {
  uintptr_t holder = objects.thread_holder == 0 ? thread : heap_field(thread, objects.thread_holder, false);
  name->daemon = (int32_t)read_word(holder + objects.daemon, 1);
  name->priority = (int32_t)read_word(holder + objects.priority, 4);
}

// Where a name was found, and how it may be read.
struct found_name {
  uintptr_t thread, string;
  int64_t epoch;
  bool still;
};

static bool write_name(struct slot *slot, int channel, const struct found_name *found, bool first) {
  bool still = found->still;
  uintptr_t text = heap_field(found->string, objects.string_value, still);
  if (text == 0) return false;
  // Before JDK 9 a string has no coder, and its array is of chars.
  bool chars = objects.string_coder == 0;
  size_t length = peek(text + heap.array_length, 4, still) << chars;
  if (length > MAX_NAME_BYTES) length = MAX_NAME_BYTES;
  uint64_t seal;
  struct thread_name *name = (void *)ring_reserve(channel, sizeof *name + length, &seal);
  if (name == NULL) return false;
  name->daemon = name->priority = 0;
  if (first) describe_thread(name, found->thread);
  name->coder = chars ? UTF_16 : (int32_t)peek(found->string + objects.string_coder, 1, still);
  name->length = (int32_t)length;
  bool right =
      copy_memory(name->text, text + heap.array_bytes, length, still) == length &&
      (!heap_moves_concurrently() || heap_field(found->string, objects.string_value, false) == text) &&
      heap_held_still(found->epoch);
  describe_record(&name->record, right ? RECORD_NAME : RECORD_PADDING, slot, channel, 0);
  ring_commit(&name->record, seal);
  return right;
}

static bool was_just_read(struct slot *slot) {
  int64_t now = monotonic_time();
  if (now - slot->name_read_at < SHORTEST_REREAD) return true;
  slot->name_read_at = now;
  return false;
}

// A string never changes, and between two collections no other takes its address. So a name is
// copied only when its address is new, or a collection has run.
void follow_name(struct slot *slot, int channel, uintptr_t java_thread, bool own) {
  bool readable = java_thread != 0 && java_thread == slot->java_thread && objects.string_value != 0;
  // A dump has listed its threads just before. A stall's may have ended by the time that Java runs.
  bool wanted = channels[channel].kind != CHANNEL_SNAPSHOT || at_safepoint();
  int64_t epoch = readable && wanted ? heap_epoch() : -1;
  if (epoch < 0) return;
  _Atomic uint64_t *told = &slot->name_keys[channel / CLIENT_CHANNELS];
  struct found_name found = {.epoch = epoch, .still = heap_stands_still(java_thread, own)};
  if (own && !found.still && was_just_read(slot) && *told != 0) return;
  found.thread = heap_root(thread_handle(java_thread, own), own);
  found.string = heap_field(found.thread, objects.thread_name, found.still);
  uint64_t key = found.string ^ (uint64_t)epoch << 48;
  if (found.string != 0 && *told != key && write_name(slot, channel, &found, *told == 0)) *told = key;
}

// Each may have ended since the VM's list was read, so nothing is read of it in a way that can fault.
void sw_threads_tie(const int64_t *java_threads, int count) {
  pthread_mutex_lock(&sweep_lock);
  for (int i = 0; vm.anchor != 0 && i < count; i++) {
    uintptr_t thread = (uintptr_t)java_threads[i];
    pid_t tid = (pid_t)read_word(read_word(thread + vm.os_thread, 8) + vm.os_thread_id, 4);
    bool lives = read_word(thread + java.terminated, 4) == java.not_terminated && thread_cpu_time(tid) >= 0;
    struct slot *slot = lives ? threads_register(tid) : NULL;
    if (slot != NULL) {
      java_thread_tie(slot, thread);
      java_thread_of(slot, false);
    }
  }
  pthread_mutex_unlock(&sweep_lock);
}
