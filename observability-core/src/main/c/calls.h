// The calls that drive the probe. ProbeCalls.java documents them, and server/calls.c checks their
// arguments and passes them on.
#pragma once
#include "jvm/layouts.h"
#include "record.h"

// Finished records that lie in a row. The position is that of the first.
struct batch {
  uint64_t address, position, bytes;
};

// What a snapshot needs to know of a sleeping thread before it walks the copy.
struct sleep {
  int64_t cpu_time;
  struct system_call call;
  uint64_t sp, pc;
};

// From HeapSampling.java, in this order.
struct sampling_layout {
  int64_t allocated_bytes, tlab_start, tlab_top, tlab_end;  // offsets in a JavaThread, or 0
  int64_t old_array_bytes;  // arrays of references from this size on are born old; 0 if none are
  int64_t size_allowance, weight_allowance;  // -1 unless following a young object keeps it alive
};

// Of the whole process, since its start.
struct usage {
  int64_t system_time, page_faults, context_switches;
};

enum listed { ALL_THREADS, THREADS_WITH_TIMES, UNANSWERED_THREADS };
enum upkeep { THREADS_STARTED = 1, THREADS_UNSEEN = 2, SIGNAL_LOST = 4, UPKEEP_SIGNAL_SHIFT = 8 };
enum { THREAD_LIST_WORDS = 4 };
enum handle_kind { HANDLE_THREAD, HANDLE_DESCRIPTOR, HANDLE_KINDS };

int sw_connect(const struct layouts *given);
int sw_joined_tid(void);
const void *sw_load_counter(void);
const void *sw_own_link(void);
int sw_await_loader(void);
int64_t sw_record_inlining(void);
void *sw_span_table(void);

int sw_activate(int64_t ring_bytes, int64_t stack_bytes);
void sw_deactivate(int first_channel);
int sw_maintain(bool full_scan);
void sw_guard_handlers(void);
int64_t sw_condition_met_at(int condition);
int64_t sw_handler_calls(void);
int64_t sw_handler_time(void);

void sw_ring_take(int channel, struct batch *batch);
int64_t sw_ring_written(int channel);
int64_t sw_ring_capacity(int channel);
int64_t sw_ring_used(int channel);

int sw_channel_open(int channel, int kind, int64_t interval);
int64_t sw_channel_flush(int channel);
void sw_channel_checkpoint(int channel);
void sw_channel_close(int channel);
int64_t sw_channel_take_lost(int channel);
int64_t sw_channel_failed_timers(int channel);

int sw_threads_scan(int force);
int sw_threads_list(int64_t *into, int capacity);
void sw_threads_tie(const int64_t *java_threads, int count);
void sw_thread_select(int index, int serial, int channel, int selected);
int64_t sw_process_cpu_time(void);

int sw_sample_thread(int index, int serial, int channel, struct sleep *sleep);
int sw_signal_sleeper(int index, int serial, int channel, int64_t cpu_time);
int sw_answer_is_coming(int index, int serial);
void sw_sample_java_frames(int index, int serial, int channel);
int sw_watch_word(int channel, int serial, const uint64_t word[3]);  // address, size and value
int sw_watch_end(int channel, int number);
int sw_futex_sleep(int index, int serial, struct sleep *sleep);

int sw_counter_signal(bool trap);
int sw_counter_select(int index, int serial, int channel, bool counted);
int sw_channel_threads(int channel, int which, int64_t *into, int capacity);
void sw_process_usage(struct usage *usage);

int sw_watchdog_start(int channel, int64_t threshold_nanos, const char *path);
void sw_heartbeat(void);

int sw_take_thinned(int channel);
int sw_heap_start(int channel, int keeps, const struct sampling_layout *layout);
void sw_heap_mute(int channel);
void sw_heap_allocated(int64_t *threads, int count);
int64_t sw_heap_watch(int64_t weight_allowance);
int sw_heap_collect(void);
int64_t sw_heap_used(void);
void sw_heap_shares_left(int64_t *keys, int count);
void sw_heap_drop(const int64_t *keys, int count);
int sw_native_start(int channel, int keeps, uintptr_t heap_start, size_t heap_bytes);
void sw_native_mute(int channel);
void sw_native_follow(void);
void sw_native_shares_left(int64_t *keys, int count);
void sw_native_drop(const int64_t *keys, int count);
int64_t sw_native_below_peak(void);
int64_t sw_anonymous_bytes(int channel);
int64_t sw_resident_bytes(uintptr_t start, size_t bytes);
int sw_native_unseen(char *into, int capacity);
int sw_handles_start(int channel, int kind);
void sw_handles_mute(int channel, int kind);
void sw_handles_shares_left(int kind, int64_t *keys, int count);
