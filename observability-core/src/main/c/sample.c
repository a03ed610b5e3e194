// Fills a sample with all that changes once its thread runs on. Everything here is signal-safe.
#include <string.h>

#include "jvm/mounted.h"
#include "probe.h"

// How much is copied of a stack whose top is not known, such as a coroutine's.
enum { UNKNOWN_STACK_BYTES = 128 * 1024 };

struct vm_layout vm;
size_t stack_limits[MAX_CLIENTS];

static uint64_t read_stamp(int which) {
  uintptr_t address = (uintptr_t)vm.stamp_addresses[which];
  return address == 0 ? 0 : peek(address, (size_t)vm.stamp_sizes[which], true);
}

void describe_record(struct record *record, int type, const struct slot *slot, int channel, int64_t weight) {
  record->type = (uint16_t)type;
  record->channel = (uint16_t)channel;
  record->tid = slot->tid;
  record->serial = slot->serial;
  record->slot = slot - slots;
  record->time = monotonic_time();
  record->weight = weight;
  record->java_id = slot->java_id;
  record->cpu_time = -1;
}

bool write_weight(int type, const struct slot *slot, int channel, int64_t weight) {
  uint64_t seal;
  struct record *record = ring_reserve(channel, sizeof *record, &seal);
  if (record == NULL) return false;
  describe_record(record, type, slot, channel, weight);
  ring_commit(record, seal);
  return true;
}

void describe_vm(struct sample *sample, struct slot *slot, uintptr_t java_thread, bool own) {
  sample->elf_machine = ELF_MACHINE;
  for (int which = 0; which < STAMP_COUNT; which++) sample->stamps[which] = read_stamp(which);
  if (java_thread != 0) {
    void *anchor = (void *)(java_thread + vm.anchor);
    if (own) {
      memcpy(sample->anchor, anchor, sizeof sample->anchor);
    } else {
      read_memory(sample->anchor, (uintptr_t)anchor, sizeof sample->anchor);
      uintptr_t os_thread = read_word(java_thread + vm.os_thread, 8);
      sample->os_state = (int32_t)read_word(os_thread + vm.os_thread_state, 4);
    }
    sample->java_state = (int32_t)peek(java_thread + vm.state, 4, own);
    int64_t id = current_java_id(sample->record.java_id, java_thread, own);
    sample->virtual_thread_id = id == sample->record.java_id ? 0 : id;
    read_span(id, sample->span);
  }
  slot->last_pc = sample->registers[REGISTER_PC];
  slot->last_java_state = sample->java_state;
}

struct extent {
  uintptr_t start, end;
  bool mapped;  // known to lie inside the thread's own stack
};

static struct extent used_stack(uintptr_t sp, uintptr_t vm_thread, size_t stack_limit) {
  uintptr_t start = sp & ~(uintptr_t)7;
  if (vm_thread != 0) {
    uintptr_t top = peek(vm_thread + vm.stack_base, 8, true);
    uintptr_t size = peek(vm_thread + vm.stack_size, 8, true);
    if (start < top && top - start + RED_ZONE < size) {
      return (struct extent){start - RED_ZONE, top, true};
    }
  }
  // glibc keeps a thread's descriptor above its stack. That is only a hint: sp may be on another.
  uintptr_t hint = (uintptr_t)pthread_self();
  uintptr_t end = start < hint && hint - start < 8 * stack_limit ? hint : start + UNKNOWN_STACK_BYTES;
  uintptr_t below = start % PAGE_BYTES < RED_ZONE ? start % PAGE_BYTES : RED_ZONE;
  return (struct extent){start - below, end, false};
}

struct sample *begin_own_stack(struct slot *slot, int channel, int64_t weight, const uint64_t *registers,
                               uint64_t known, size_t extra, uint64_t *seal) {
  // A pthread key, because reading one of libjvm's thread-locals may allocate.
  uintptr_t vm_thread = vm.anchor == 0 ? 0 : (uintptr_t)pthread_getspecific(java.thread_key);
  size_t stack_limit = stack_limit_of(channel);
  struct extent stack = used_stack(registers[REGISTER_SP], vm_thread, stack_limit);
  size_t length = stack.end - stack.start > stack_limit ? stack_limit : stack.end - stack.start;
  // Another tool may have replaced the hook that does this.
  java_thread_tie(slot, vm_thread);
  uintptr_t java_thread = java_thread_of(slot, true);
  follow_name(slot, channel, java_thread, true);
  struct mounted mounted;
  size_t size = sizeof(struct sample) + length +
                mounted_find(&mounted, java_thread, slot->java_id, true, stack_limit - length);

  struct sample *sample = (void *)ring_reserve(channel, size + extra, seal);
  if (sample == NULL) return NULL;
  memset(&sample->stamps, 0, sizeof *sample - sizeof sample->record);
  describe_record(&sample->record, RECORD_STACK, slot, channel, weight);
  memcpy(sample->registers, registers, REGISTER_COUNT * sizeof *registers);
  sample->known_registers = known;
  sample->call.number = -1;
  describe_vm(sample, slot, java_thread, true);
  sample->stack_start = stack.start;
  sample->stack_length = copy_memory(sample + 1, stack.start, length, stack.mapped);
  sample->flags = sample->stack_length == stack_limit ? SAMPLE_CUT : 0;
  mounted_copy(&mounted, sample);
  return sample;
}

bool write_own_stack(struct slot *slot, int channel, int64_t weight, const ucontext_t *context) {
  uint64_t registers[REGISTER_COUNT], seal;
  copy_registers(registers, context);
  struct sample *sample =
      begin_own_stack(slot, channel, weight, registers, (1ULL << REGISTER_COUNT) - 1, 0, &seal);
  if (sample != NULL) ring_commit(&sample->record, seal);
  return sample != NULL;
}
