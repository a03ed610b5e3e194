// Samples another thread. One that sleeps in the kernel is copied from outside, because a signal
// would cut its call short; only one that runs is signalled.
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "jvm/mounted.h"
#include "probe.h"

enum { ATTEMPTS = 3, UNKNOWN_STACK_BYTES = 256 * 1024 };

// A copy goes to the ring only once the thread is known not to have moved. Under sweep_lock.
static struct sample *scratch;
static size_t scratch_bytes, scratch_used;

void blocked_release(void) {
  if (scratch != NULL) munmap(scratch, scratch_bytes);
  scratch = NULL;
}

// Fills in the call, sp and pc as far as the kernel tells them. Returns false if the thread runs.
static bool read_call(pid_t tid, int64_t cpu_time, struct sample *sample) {
  char text[256];
  sample->call.number = -1;
  if (!read_task_file(tid, "syscall", text, sizeof text)) {
    // Denied in a process that is not dumpable, and absent under gVisor. That leaves the state and
    // the Java anchor.
    if ((errno == ENOENT || errno == EACCES) && thread_cpu_time(tid) >= 0) {
      met_at[NO_SYSCALL_FILE] = monotonic_time();
    }
    const char *name_end = read_task_file(tid, "stat", text, sizeof text) ? strrchr(text, ')') : NULL;
    // With no file descriptor to spare, only a thread whose clock moves is known to run.
    return name_end == NULL ? thread_cpu_time(tid) == cpu_time : name_end[2] != 'R';
  }
  // "running", or "-1" for a page fault, which a signal does not disturb.
  if (text[0] < '0' || text[0] > '9') return false;
  const char *at = text;
  sample->call.number = (int64_t)parse_number(&at);
  for (int i = 0; i < 6; i++) sample->call.arguments[i] = parse_number(&at);
  sample->registers[REGISTER_SP] = parse_number(&at);
  sample->registers[REGISTER_PC] = parse_number(&at);
  sample->known_registers = 1ULL << REGISTER_SP | 1ULL << REGISTER_PC;
  return true;
}

bool read_sleeper(pid_t tid, int64_t cpu_time, struct sample *sample) {
  return read_call(tid, cpu_time, sample);
}

bool runs(pid_t tid) {
  struct sample unused;
  return !read_sleeper(tid, thread_cpu_time(tid), &unused);
}

// For a stack that the VM does not describe. glibc keeps a thread's list of robust mutexes in its
// descriptor, just above the stack. That is only a hint: sp may be on another.
static size_t native_stack_bytes(pid_t tid, uintptr_t sp) {
  uintptr_t list = 0;
  size_t list_bytes;
  syscall(SYS_get_robust_list, tid, &list, &list_bytes);
  return sp < list && list - sp < UNKNOWN_STACK_BYTES ? list - sp : UNKNOWN_STACK_BYTES;
}

static void copy_sleeper(struct slot *slot, int channel, struct sample *sample) {
  size_t stack_limit = stack_limit_of(channel);
  uintptr_t java_thread = java_thread_of(slot, false);
  sample->record.java_id = slot->java_id;
  uintptr_t sp = sample->registers[REGISTER_SP], top = 0, size = 0;
  if (java_thread != 0) {
    top = read_word(java_thread + vm.stack_base, 8);
    size = read_word(java_thread + vm.stack_size, 8);
  }
  // An sp inside its stack proves that the JavaThread is still this thread's.
  bool inside = sp < top && top - sp < size;
  if (!inside && sp != 0) java_thread = 0;
  describe_vm(sample, slot, java_thread, false);
  if (sp == 0 && sample->anchor[0] != 0 && sample->anchor[0] < top) {
    sp = sample->anchor[0] - RED_ZONE;
    inside = true;
  }
  size_t length = inside ? top - sp : native_stack_bytes(slot->tid, sp);
  sample->stack_start = sp;
  sample->stack_length = read_memory(sample + 1, sp, length > stack_limit ? stack_limit : length);
  sample->flags = SAMPLE_BLOCKED | (sample->stack_length == stack_limit ? SAMPLE_CUT : 0);
  struct mounted mounted;
  mounted_find(&mounted, sample->virtual_thread_id == 0 ? 0 : java_thread, slot->java_id, false,
               stack_limit - sample->stack_length);
  scratch_used = sizeof *sample + sample->stack_length + mounted_copy(&mounted, sample);
}

static enum outcome publish(struct slot *slot, int channel, int64_t weight, int64_t cpu_time) {
  follow_name(slot, channel, scratch->java_state == 0 ? 0 : slot->java_thread, false);
  uint64_t seal;
  struct record *record = ring_reserve(channel, scratch_used, &seal);
  if (record == NULL) {
    slot->owed[channel] += weight;
    return RING_FULL;
  }
  describe_record(record, RECORD_STACK, slot, channel, weight + atomic_exchange(&slot->owed[channel], 0));
  record->cpu_time = scratch->record.cpu_time = cpu_time;
  memcpy(record + 1, &scratch->stamps, scratch_used - sizeof *record);
  ring_commit(record, seal);
  // A collection can hide a virtual thread's name and frames, which the next copy may then have.
  bool partial = scratch->virtual_thread_id != 0 && (scratch->flags & SAMPLE_MOUNTED) == 0;
  slot->asleep_at_cpu[channel] = partial ? 0 : cpu_time;
  return COPIED;
}

static bool map_scratch(int channel) {
  size_t bytes = sizeof *scratch + mounted_most_bytes(stack_limit_of(channel));
  if (scratch_bytes < bytes) blocked_release();
  if (scratch == NULL) scratch = map_zeroed(scratch_bytes = bytes);
  return scratch != NULL;
}

static void clear_scratch(const struct slot *slot) {
  memset(scratch, 0, sizeof *scratch);
  scratch->record.java_id = slot->java_id;
}

enum outcome sample_thread(struct slot *slot, int channel, int64_t weight) {
  if (!map_scratch(channel)) {
    slot->owed[channel] += weight;
    return RING_FULL;
  }
  pid_t sweeper = sw_current_tid();
  slot->asleep_at_cpu[channel] = 0;
  for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
    int64_t cpu_time = thread_cpu_time(slot->tid);
    if (cpu_time < 0) return GONE;
    clear_scratch(slot);
    // A thread that asks about itself is told that it sleeps in that very read.
    if (slot->tid == sweeper || !read_call(slot->tid, cpu_time, scratch)) {
      slot->owed[channel] += weight;
      return request_stack(slot, cpu_time) || thread_cpu_time(slot->tid) >= 0 ? SIGNALLED : GONE;
    }
    copy_sleeper(slot, channel, scratch);
    if (thread_cpu_time(slot->tid) == cpu_time) return publish(slot, channel, weight, cpu_time);
  }
  // It sleeps in turns too short to copy. The weight goes to its next sample.
  slot->owed[channel] += weight;
  return SIGNALLED;
}

// Copies the Java frames of a thread that runs outside them, from their anchor.
static bool copy_java_frames(struct slot *slot, int channel) {
  if (slot->owed[channel] == 0 || !map_scratch(channel)) return false;
  clear_scratch(slot);
  scratch->call.number = -1;
  copy_sleeper(slot, channel, scratch);
  watches_look(slot, channel);
  return scratch->stack_length > 0;
}

static bool publish_owed(struct slot *slot, int channel) {
  int64_t weight = atomic_exchange(&slot->owed[channel], 0);
  bool copied = weight > 0 && publish(slot, channel, weight, -1) == COPIED;
  slot->asleep_at_cpu[channel] = 0;
  return copied;
}

// A thread that runs, and neither blocks our signal nor takes it, is in a long system call. Its stack
// cannot change before the handler has run.
bool sample_in_kernel(struct slot *slot, int channel) {
  return answer_is_coming(slot) && copy_java_frames(slot, channel) && slot->requested &&
         publish_owed(slot, channel);
}

static bool is_as_copied(const void *copy, uintptr_t address, size_t bytes) {
  char now[1024];
  for (size_t done = 0; done < bytes; done += sizeof now) {
    size_t count = bytes - done < sizeof now ? bytes - done : sizeof now;
    if (read_memory(now, address + done, count) != count || memcmp(now, (char *)copy + done, count) != 0) {
      return false;
    }
  }
  return true;
}

// Nothing holds a thread that runs native code, so its Java frames count if they read the same twice.
static bool java_frames_held_still(const struct slot *slot) {
  uintptr_t java_thread = slot->java_thread;
  // A frame's return address lies just below it, and the native frames below that.
  size_t native = scratch->anchor[0] - scratch->stack_start - (RED_ZONE > 0 ? sizeof(uintptr_t) : 0);
  return scratch->java_state != vm.state_in_java && scratch->java_state != vm.state_in_vm &&
         native < scratch->stack_length &&
         is_as_copied((char *)(scratch + 1) + native, scratch->stack_start + native,
                      scratch->stack_length - native) &&
         is_as_copied(scratch->anchor, java_thread + vm.anchor, sizeof scratch->anchor);
}

void write_silent(struct slot *slot, int channel) {
  int64_t weight = atomic_exchange(&slot->owed[channel], 0);
  if (weight > 0 && !write_weight(RECORD_SILENT, slot, channel, weight)) slot->owed[channel] += weight;
}

static bool sample_unsignalled(struct slot *slot, int channel) {
  if (!copy_java_frames(slot, channel) || !java_frames_held_still(slot)) return false;
  scratch->flags &= ~SAMPLE_BLOCKED;
  return publish_owed(slot, channel);
}

void sample_silent(struct slot *slot, int channel) {
  if (!sample_unsignalled(slot, channel)) write_silent(slot, channel);
}

int sw_answer_is_coming(int index, int serial) {
  return slots[index].serial == (uint32_t)serial && answer_is_coming(&slots[index]);
}

void sw_sample_java_frames(int index, int serial, int channel) {
  pthread_mutex_lock(&sweep_lock);
  struct slot *slot = &slots[index];
  if (slot->serial == (uint32_t)serial && !sample_in_kernel(slot, channel)) sample_unsignalled(slot, channel);
  pthread_mutex_unlock(&sweep_lock);
}

int sw_sample_thread(int index, int serial, int channel, struct sleep *sleep) {
  struct slot *slot = &slots[index];
  pthread_mutex_lock(&sweep_lock);
  enum outcome outcome = GONE;
  if (slot->serial == (uint32_t)serial) {
    slot->owed[channel] = 0;
    outcome = sample_thread(slot, channel, 1);
  }
  if (outcome == COPIED && sleep != NULL) {
    *sleep = (struct sleep){scratch->record.cpu_time, scratch->call, scratch->registers[REGISTER_SP],
                            scratch->registers[REGISTER_PC]};
  }
  pthread_mutex_unlock(&sweep_lock);
  return outcome;
}

int sw_signal_sleeper(int index, int serial, int channel, int64_t cpu_time) {
  struct slot *slot = &slots[index];
  pthread_mutex_lock(&sweep_lock);
  bool sent = false;
  // A signal that is still outstanding is blocked, and so would this one be.
  if (slot->serial == (uint32_t)serial && !slot->requested && thread_cpu_time(slot->tid) == cpu_time) {
    slot->owed[channel] = 1;
    sent = request_stack(slot, cpu_time);
  }
  pthread_mutex_unlock(&sweep_lock);
  return sent;
}
