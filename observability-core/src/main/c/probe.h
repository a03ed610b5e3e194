// What the probe's files share. Functions named sw_* are for Java, and documented in ProbeCalls.java
// or, if they are exported, in OwnCalls.java. "Signal-safe" marks what the handler may call.
#pragma once
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <sys/types.h>

#include "calls.h"

#define EXPORT __attribute__((visibility("default")))

// A client is one open Stackweave, such as the agent's or the starter's. Each has a ring and channels.
enum { MAX_THREADS = 1 << 16, MAX_CLIENTS = 4, CLIENT_CHANNELS = 16 };
enum { CHANNEL_COUNT = MAX_CLIENTS * CLIENT_CHANNELS };

static const int64_t MILLISECOND = 1000 * 1000;
static const int64_t SECOND = 1000 * MILLISECOND;

// A channel is one running capture. Its samples carry its number.
enum channel_kind { CHANNEL_CLOSED, CHANNEL_SNAPSHOT, CHANNEL_CPU, CHANNEL_WALL, CHANNEL_HOOKED };

struct channel {
  _Atomic int kind;
  _Atomic int64_t interval;
  int64_t paced_until;
  _Atomic int64_t skipped;  // CPU intervals that the next sample under pressure will carry
  _Atomic int64_t lost;
  _Atomic int64_t failed_timers;
  void (*on_close)(int channel);  // takes out the hooks that feed it
};

extern struct channel channels[CHANNEL_COUNT];

_Static_assert(CHANNEL_COUNT <= 64, "a word has a bit for each channel");
static inline uint64_t channel_bit(int channel) { return (uint64_t)1 << channel; }

extern struct vm_layout vm;

extern struct object_layout objects;

// What the probe has found by itself: HotSpot's pthread key, and a word that only a live JavaThread has.
extern struct java_layout {
  pthread_key_t thread_key;
  int64_t terminated;  // the word's offset
  uint64_t not_terminated;
} java;

// What can limit sampling, in the order of Condition.java, and when each was last met.
enum condition {
  TOO_MANY_THREADS,
  NO_THREAD_LIST,
  NO_SYSCALL_FILE,
  THREAD_IN_HANDLER,
  SIGNAL_REFUSED,
  CONDITION_COUNT
};
extern _Atomic int64_t met_at[CONDITION_COUNT];

// Also true if that cannot be told.
static inline bool at_safepoint(void) {
  return vm.safepoint_state == 0 || *(volatile int32_t *)vm.safepoint_state != 0;
}

// One for each thread of the process. The table is never unmapped, so a late signal may read it.
struct slot {
  _Atomic int32_t tid;  // 0 when free
  _Atomic uint32_t serial;
  _Atomic uintptr_t vm_thread;    // HotSpot's Thread, of any kind
  _Atomic uintptr_t java_thread;  // the same, once it is known to be a Java thread with this id:
  _Atomic int64_t java_id;
  _Atomic uint64_t excluded;  // a bit for each channel
  _Atomic bool requested;     // a signal is on its way
  _Atomic bool in_handler;    // of the application, on an alternate stack: it gets no signal
  _Atomic bool refused;       // the kernel did not take the last signal for it
  _Atomic int64_t requested_at_cpu;
  _Atomic uint64_t born_in;                   // a bit for each CPU channel that has timed it from its start
  _Atomic uint64_t unticked;                  // of those, the ones whose timer fires at its very first tick
  _Atomic uint64_t counted;                   // a bit for each channel that has a kernel counter on it
  _Atomic uint64_t skipped;                   // and for each whose last such signal made no copy
  _Atomic int64_t timed_from[CHANNEL_COUNT];  // its CPU time when a CPU channel met it, plus one
  _Atomic int64_t sampled[CHANNEL_COUNT];     // the intervals that the channel has counted since
  _Atomic int32_t withheld[CHANNEL_COUNT];    // and those that it keeps back; see brief.c
  int64_t cpu_at_start;
  _Atomic int64_t name_read_at;             // by the thread itself, through the kernel
  _Atomic uint64_t name_keys[MAX_CLIENTS];  // of the name that each client has been told
  _Atomic int64_t owed[CHANNEL_COUNT];      // weight that the next stack will carry
  _Atomic uintptr_t last_pc;                // for the stall file
  _Atomic int32_t last_java_state;
  // Under the table's lock.
  uint32_t seen_in_scan;
  int32_t timers[CHANNEL_COUNT];                 // the kernel's id plus one
  _Atomic int64_t asleep_at_cpu[CHANNEL_COUNT];  // 0 makes the next pass sample it anew
  // Under sweep_lock.
  int64_t repeats[CHANNEL_COUNT];
};

// Held through a pass over the threads; no slot is freed without it. The application's threads
// never take it. It is taken before the table's lock.
extern pthread_mutex_t sweep_lock;

// system.c; all signal-safe but the last four.
int64_t monotonic_time(void);
int sw_current_tid(void);
int sw_memory_init(void);
int64_t thread_cpu_time(pid_t tid);  // -1 if the thread is gone
clockid_t thread_cpu_clock(pid_t tid);
size_t read_memory(void *into, uintptr_t address, size_t length);  // stops at a fault
uint64_t read_word(uintptr_t address, size_t size);                // 0 at a fault
int64_t kernel_tick(void);                                         // how often the kernel looks at CPU timers
uint64_t parse_number(const char **text);
void *map_zeroed(size_t bytes);
bool read_task_file(pid_t tid, const char *name, char *text, size_t size);

// A thread's own JavaThread cannot go away under it, so it is safe to read. Another thread's can.
static inline uint64_t peek(uintptr_t address, size_t size, bool safe) {
  if (!safe) return read_word(address, size);
  if (size == 1) return *(volatile uint8_t *)address;
  return size == 8 ? *(volatile uint64_t *)address : *(volatile uint32_t *)address;
}

// Likewise. Returns how many bytes it could read.
static inline size_t copy_memory(void *into, uintptr_t address, size_t length, bool safe) {
  if (!safe) return read_memory(into, address, length);
  memcpy(into, (void *)address, length);
  return length;
}

// A native thread that can be woken and stopped.
struct worker {
  const char *name;
  void (*run)(void);
  pthread_t thread;
  _Atomic int stopping;
  _Atomic int woken;
  bool started;
  int signal;  // the one that its mask lets through
};
bool worker_start(struct worker *worker);
void worker_wake(struct worker *worker);
void worker_stop(struct worker *worker);
bool worker_sleep_until(struct worker *worker, int64_t time);  // false when it should end

// ring.c; all signal-safe but the first two. A ring is named by any of its client's channels.
bool ring_open(int channel, size_t capacity);
void ring_close(int channel);
bool ring_enter(int channel);  // true if the ring stays mapped until ring_leave
void ring_leave(int channel);
uintptr_t ring_address(int channel);
int ring_eighths_used(int channel);
enum { MAX_PRESSURE = 5 };
int ring_pressure(int channel);  // 0 until it is half full or the reader lags; the most when full
struct record *ring_reserve(int channel, size_t size, uint64_t *seal);
void ring_commit(struct record *record, uint64_t seal);

// threads.c
extern struct slot *slots;
extern _Atomic int slot_count;
bool threads_init(void);
struct slot *threads_register(pid_t tid);
struct slot *threads_find(pid_t tid);
struct slot *threads_own(void);  // signal-safe; NULL if the calling thread has none
void threads_scan(bool force);   // under sweep_lock
void threads_forget(void);       // under sweep_lock
void threads_look_for_handlers(bool all);
void threads_set_timers(int channel, bool armed);
void threads_time(struct slot *slot, int channel, bool armed);
bool slot_wanted(const struct slot *slot, int channel);
// Counts what is owed as lost, and forgets all that the channel knew of the thread. Under sweep_lock.
void slot_leave_channel(struct slot *slot, int channel);

// handler.c
enum { REQUEST_CHANNEL = 0xff };  // in a signal's value: serve every channel that is owed a stack
extern _Atomic int probe_signal;
bool handler_install(void);
bool handler_intact(void);
void handler_unblock(void);  // for the calling thread
void *signal_value(const struct slot *slot, int channel);
bool request_stack(struct slot *slot, int64_t cpu_time);

// masks.c
bool answer_is_coming(const struct slot *slot);  // a signal is on its way, and is not blocked
bool masks_guard_handlers(void);                 // true if it found a new one
void masks_release_handlers(void);
bool masks_show_a_handler(pid_t tid);
bool masks_block_ours(pid_t tid);
bool masks_block_a_counter(pid_t tid);

// kernel/counters.c
extern _Atomic uint64_t counter_signals;  // a bit for each that has our handler

// silent.c; under sweep_lock.
void silent_poll(void);
void silent_flush(int channel);  // of any kind

// watches.c
void watches_look(const struct slot *slot, int channel);  // signal-safe
void watches_clear(int channel);

// brief.c
void brief_thread_ends(struct slot *slot);                          // for the thread itself
int64_t brief_adjust(struct slot *slot, int channel, int64_t due);  // for the handler
int64_t brief_take_unsampled(int channel);                          // in intervals

// java_threads.c; signal-safe. "own" says that the thread itself asks.
void java_thread_tie(struct slot *slot, uintptr_t vm_thread);
uintptr_t java_thread_of(struct slot *slot, bool own);  // 0 for any other thread, and once it exits
int64_t java_id_behind(uintptr_t handle);               // 0 if it cannot be read now
void follow_name(struct slot *slot, int channel, uintptr_t java_thread, bool own);

// sample.c; all signal-safe.
extern size_t stack_limits[MAX_CLIENTS];
static inline size_t stack_limit_of(int channel) { return stack_limits[channel / CLIENT_CHANNELS]; }
void describe_record(struct record *record, int type, const struct slot *slot, int channel, int64_t weight);
bool write_weight(int type, const struct slot *slot, int channel, int64_t weight);
void describe_vm(struct sample *sample, struct slot *slot, uintptr_t java_thread, bool own);
// Leaves `extra` bytes at the record's end. The caller commits it. NULL if the ring is full.
struct sample *begin_own_stack(struct slot *slot, int channel, int64_t weight, const uint64_t *registers,
                               uint64_t known, size_t extra, uint64_t *seal);
bool write_own_stack(struct slot *slot, int channel, int64_t weight, const ucontext_t *context);

// blocked.c
enum outcome { COPIED, SIGNALLED, GONE, RING_FULL };
enum outcome sample_thread(struct slot *slot, int channel, int64_t weight);  // under sweep_lock
bool sample_in_kernel(struct slot *slot, int channel);                       // under sweep_lock
void sample_silent(struct slot *slot, int channel);  // likewise; its Java frames, or else a gap
void write_silent(struct slot *slot, int channel);   // what it is owed, as a gap
bool runs(pid_t tid);
bool read_sleeper(pid_t tid, int64_t cpu_time, struct sample *sample);
void blocked_release(void);

// pacer.c
bool pacer_update(void);        // not under sweep_lock; false if its thread cannot be started
void pacer_flush(int channel);  // of a wall channel, under sweep_lock

// spans.c
void spans_update(void);                            // under sweep_lock, once a channel has opened or closed
void read_span(int64_t java_id, uint64_t span[3]);  // signal-safe

// thread_hook.c; under the clients' lock.
void thread_hook_follow(bool follow);
bool thread_hook_intact(void);

// jvm.c
#define SERVER_THREAD_NAME "stackweave-link"
void jvm_detach(void);  // for a thread of the probe's own

// watchdog.c
void watchdog_stop(int first_channel);
