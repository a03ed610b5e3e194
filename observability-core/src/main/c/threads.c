// The table of threads, and their CPU timers.
#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "probe.h"

// Older glibc has the field but not its name.
#ifndef sigev_notify_thread_id
#define sigev_notify_thread_id _sigev_un._tid
#endif

// The kernel's highest pid_max. Only the touched pages of the index become resident.
enum { MAX_TID = 1 << 22 };

// In nanoseconds. A timer that has expired by the time it is set fires at once, and not on a tick.
enum { SOONEST_EXPIRY = 10 * 1000 };

struct slot *slots;
_Atomic int slot_count;
pthread_mutex_t sweep_lock = PTHREAD_MUTEX_INITIALIZER;

// Held briefly, since starting threads take it.
static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static int32_t *slot_by_tid;  // the slot's index plus one
static int live_count, first_free;
static uint32_t last_serial, scan_number;
static uint64_t random_state;

bool threads_init(void) {
  if (slots == NULL) slots = map_zeroed(MAX_THREADS * sizeof *slots);
  if (slot_by_tid == NULL) slot_by_tid = map_zeroed(MAX_TID * sizeof *slot_by_tid);
  random_state = (uint64_t)monotonic_time();
  return slots != NULL && slot_by_tid != NULL;
}

bool slot_wanted(const struct slot *slot, int channel) {
  return slot->tid != 0 && (slot->excluded & channel_bit(channel)) == 0;
}

void slot_leave_channel(struct slot *slot, int channel) {
  channels[channel].lost += atomic_exchange(&slot->owed[channel], 0);
  channels[channel].lost += atomic_exchange(&slot->withheld[channel], 0);
  slot->asleep_at_cpu[channel] = slot->repeats[channel] = 0;
  slot->timed_from[channel] = slot->sampled[channel] = 0;
  slot->counted &= ~channel_bit(channel);
  slot->skipped &= ~channel_bit(channel);
}

// It is random, which credits threads that live less than an interval in proportion. But the kernel
// looks at a timer only on its tick, and a thread may end before the next. So a new thread's is
// rounded down to whole ticks: then each tick that finds it running, the first too, has the same
// chance to take a sample.
static int64_t first_expiry(int64_t interval, bool new_thread) {
  random_state = random_state * 6364136223846793005ULL + 1442695040888963407ULL;
  int64_t expiry = (int64_t)(random_state >> 16) % interval;
  return new_thread ? expiry - expiry % kernel_tick() : expiry;
}

static void arm(struct slot *slot, int channel, bool new_thread) {
  if (slot->timers[channel] != 0 || !slot_wanted(slot, channel)) return;
  if ((slot->counted & channel_bit(channel)) != 0) return;
  bool first_time = slot->timed_from[channel] == 0;
  if (first_time) slot->timed_from[channel] = thread_cpu_time(slot->tid) + 1;
  if (slot->in_handler) return;
  struct sigevent event = {.sigev_value.sival_ptr = signal_value(slot, channel),
                           .sigev_signo = probe_signal,
                           .sigev_notify = SIGEV_THREAD_ID,
                           .sigev_notify_thread_id = slot->tid};
  int timer;
  if (syscall(SYS_timer_create, thread_cpu_clock(slot->tid), &event, &timer) != 0) {
    if (first_time && thread_cpu_time(slot->tid) >= 0) channels[channel].failed_timers++;
    return;
  }
  int64_t interval = channels[channel].interval, expiry = first_expiry(interval, new_thread);
  if (new_thread) slot->born_in |= channel_bit(channel);
  if (new_thread && expiry == 0) slot->unticked |= channel_bit(channel);
  int64_t first = SOONEST_EXPIRY + expiry;
  struct itimerspec times = {{interval / SECOND, interval % SECOND}, {first / SECOND, first % SECOND}};
  slot->timers[channel] = timer + 1;
  if (syscall(SYS_timer_settime, timer, 0, &times, NULL) != 0 && thread_cpu_time(slot->tid) >= 0) {
    channels[channel].failed_timers++;
  }
}

static void disarm(struct slot *slot, int channel) {
  if (slot->timers[channel] != 0) {
    syscall(SYS_timer_delete, slot->timers[channel] - 1);
    slot->timers[channel] = 0;
    slot->born_in &= ~channel_bit(channel);
    slot->unticked &= ~channel_bit(channel);
  }
}

void threads_time(struct slot *slot, int channel, bool armed) {
  pthread_mutex_lock(&table_lock);
  if (armed) {
    arm(slot, channel, false);
  } else {
    disarm(slot, channel);
  }
  pthread_mutex_unlock(&table_lock);
}

void threads_set_timers(int channel, bool armed) {
  for (int i = 0; i < slot_count; i++) threads_time(&slots[i], channel, armed);
}

// Finds out whether it is in a handler, and sets its timers to match.
static void look_for_handler(struct slot *slot, bool new_thread) {
  slot->in_handler = masks_show_a_handler(slot->tid);
  if (slot->in_handler) met_at[THREAD_IN_HANDLER] = monotonic_time();
  for (int channel = 0; channel < CHANNEL_COUNT; channel++) {
    if (channels[channel].kind != CHANNEL_CPU) continue;
    if (slot->in_handler) disarm(slot, channel);
    arm(slot, channel, new_thread);
  }
}

void threads_look_for_handlers(bool all) {
  for (int i = 0; (all || met_at[THREAD_IN_HANDLER] != 0) && i < slot_count; i++) {
    pthread_mutex_lock(&table_lock);
    if (slots[i].tid != 0 && (all || slots[i].in_handler)) look_for_handler(&slots[i], false);
    pthread_mutex_unlock(&table_lock);
  }
}

static struct slot *find(pid_t tid) {
  return tid > 0 && tid < MAX_TID && slot_by_tid[tid] != 0 ? &slots[slot_by_tid[tid] - 1] : NULL;
}

static struct slot *add(pid_t tid) {
  while (first_free < MAX_THREADS && slots[first_free].tid != 0) first_free++;
  if (first_free == MAX_THREADS) met_at[TOO_MANY_THREADS] = monotonic_time();
  if (first_free == MAX_THREADS || tid <= 0 || tid >= MAX_TID) return NULL;
  struct slot *slot = &slots[first_free];
  slot->serial = ++last_serial;
  slot->tid = tid;
  slot_by_tid[tid] = first_free + 1;
  live_count++;
  if (slot_count <= first_free) slot_count = first_free + 1;
  look_for_handler(slot, true);
  return slot;
}

static void release(struct slot *slot) {
  slot_by_tid[slot->tid] = 0;
  slot->serial = 0;
  for (int channel = 0; channel < CHANNEL_COUNT; channel++) {
    disarm(slot, channel);
    slot_leave_channel(slot, channel);
  }
  slot->vm_thread = slot->java_thread = 0;
  slot->java_id = slot->cpu_at_start = 0;
  slot->excluded = 0;
  slot->requested = slot->in_handler = slot->refused = false;
  for (int client = 0; client < MAX_CLIENTS; client++) slot->name_keys[client] = 0;
  slot->tid = 0;
  live_count--;
  if (slot - slots < first_free) first_free = (int)(slot - slots);
}

struct slot *threads_find(pid_t tid) {
  pthread_mutex_lock(&table_lock);
  struct slot *slot = find(tid);
  pthread_mutex_unlock(&table_lock);
  return slot;
}

struct slot *threads_own(void) {
  return find(sw_current_tid());
}

struct slot *threads_register(pid_t tid) {
  pthread_mutex_lock(&table_lock);
  struct slot *slot = find(tid);
  if (slot == NULL) slot = add(tid);
  if (slot != NULL) slot->seen_in_scan = scan_number;
  pthread_mutex_unlock(&table_lock);
  return slot;
}

// The folder has a link for each thread, which is far cheaper to ask than its entries.
static bool count_changed(void) {
  struct stat folder;
  bool known = syscall(SYS_newfstatat, AT_FDCWD, "/proc/self/task", &folder, 0) == 0;
  pthread_mutex_lock(&table_lock);
  bool changed = !known || (int)folder.st_nlink - 2 != live_count;
  pthread_mutex_unlock(&table_lock);
  return changed;
}

static void release_if_gone(struct slot *slot) {
  pthread_mutex_lock(&table_lock);
  // A listing can skip a live thread while others end, so its clock has the last word.
  if (slot->tid != 0 && slot->seen_in_scan != scan_number && thread_cpu_time(slot->tid) < 0) {
    for (int channel = 0; channel < CHANNEL_COUNT; channel++) {
      int64_t repeats = slot->repeats[channel];
      if (repeats > 0 && !write_weight(RECORD_REPEAT, slot, channel, repeats)) {
        channels[channel].lost += repeats;
      }
    }
    release(slot);
  }
  pthread_mutex_unlock(&table_lock);
}

void threads_scan(bool force) {
  if (!force && !count_changed()) return;
  int folder = open("/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) {
    met_at[NO_THREAD_LIST] = monotonic_time();
    return;
  }
  pthread_mutex_lock(&table_lock);
  scan_number++;
  pthread_mutex_unlock(&table_lock);
  // Not readdir, which allocates: the watchdog scans while malloc may be what is stuck.
  _Alignas(struct dirent64) char entries[8192];
  for (long size; (size = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
    for (long at = 0; at < size; at += ((struct dirent64 *)(entries + at))->d_reclen) {
      const char *name = entries + at + offsetof(struct dirent64, d_name);
      threads_register((pid_t)parse_number(&name));
    }
  }
  close(folder);
  for (int i = 0; i < slot_count; i++) release_if_gone(&slots[i]);
}

// A thread with a signal outstanding keeps its slot, so that it is not sent another.
void threads_forget(void) {
  pthread_mutex_lock(&table_lock);
  for (int i = 0; i < slot_count; i++) {
    if (slots[i].tid != 0 && !slots[i].requested) release(&slots[i]);
  }
  pthread_mutex_unlock(&table_lock);
}

int sw_threads_scan(int force) {
  pthread_mutex_lock(&sweep_lock);
  threads_scan(force);
  pthread_mutex_lock(&table_lock);
  int newest = (int)last_serial;
  pthread_mutex_unlock(&table_lock);
  pthread_mutex_unlock(&sweep_lock);
  return newest;
}

int sw_threads_list(int64_t *into, int capacity) {
  int count = 0;
  pthread_mutex_lock(&table_lock);
  for (int i = 0; i < slot_count; i++) {
    if (slots[i].tid != 0 && count++ < capacity) {
      // A new thread has no id until something asks for it.
      if (slots[i].java_thread == 0) java_thread_of(&slots[i], false);
      *into++ = i;
      *into++ = slots[i].serial;
      *into++ = slots[i].tid;
      *into++ = slots[i].java_id;
    }
  }
  pthread_mutex_unlock(&table_lock);
  return count;
}

void sw_thread_select(int index, int serial, int channel, int selected) {
  struct slot *slot = &slots[index];
  pthread_mutex_lock(&table_lock);
  if (slot->serial == (uint32_t)serial && selected) {
    uint64_t bit = channel_bit(channel);
    if (atomic_fetch_and(&slot->excluded, ~bit) & bit) slot->asleep_at_cpu[channel] = 0;
    if (channels[channel].kind == CHANNEL_CPU) arm(slot, channel, false);
  } else if (slot->serial == (uint32_t)serial) {
    slot->excluded |= channel_bit(channel);
    disarm(slot, channel);
    slot->owed[channel] = slot->timed_from[channel] = slot->sampled[channel] = slot->withheld[channel] = 0;
  }
  pthread_mutex_unlock(&table_lock);
}
