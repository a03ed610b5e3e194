// The one door to the probe's calls, for Java in this process and for a command in another. No
// argument is trusted.
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "../copy/copy.h"
#include "server.h"

static const int64_t MAX_RING_BYTES = (int64_t)1 << 30, MIN_STACK_BYTES = 1 << 12;

// In nanoseconds, or for a hooked channel in bytes.
static const int64_t LONGEST_INTERVAL = (int64_t)1 << 40;
static const int64_t SHORTEST_INTERVALS[] = {
    [CHANNEL_CPU] = 1000000, [CHANNEL_WALL] = 1000000, [CHANNEL_HOOKED] = 1};

static bool in_range(int64_t value, int64_t low, int64_t high) { return value >= low && value <= high; }

static bool is_slot(int64_t index) { return slots != NULL && in_range(index, 0, MAX_THREADS - 1); }

static bool is_text(const char *buffer, size_t bytes) {
  return bytes > 0 && memchr(buffer, 0, bytes) != NULL;
}

static bool is_readable(uintptr_t address) {
  int32_t word;
  return read_memory(&word, address, sizeof word) == sizeof word;
}

// Stands for this process too, which has no connection.
static const void *owner_of(const struct connection *from) {
  static const char this_process;
  return from == NULL ? (const void *)&this_process : from;
}

// A command may use only the channels that it was given.
static bool is_channel(const struct connection *from, int64_t channel) {
  return from == NULL ? in_range(channel, 0, CHANNEL_COUNT - 1)
                      : from->first_channel >= 0 &&
                            in_range(channel, from->first_channel, from->first_channel + CLIENT_CHANNELS - 1);
}

static bool is_open(const struct connection *from, int64_t channel, int kind) {
  return is_channel(from, channel) && channels[channel].kind == kind;
}

static int activate(struct connection *from, int64_t ring_bytes, int64_t stack_bytes) {
  int first_channel = sw_activate(ring_bytes, stack_bytes);
  if (from != NULL) from->first_channel = first_channel;
  return first_channel;
}

static void deactivate(struct connection *from, int channel) {
  sw_deactivate(channel - channel % CLIENT_CHANNELS);
  if (from != NULL) from->first_channel = -1;
}

// Under Yama a process may read another's memory only with that one's leave.
static bool allow_reading(struct connection *from) {
  return from->may_trace = from->peer != 0 && prctl(PR_SET_PTRACER, from->peer) == 0;
}

// The buffer has a name under /proc/self, and gets the content or the link's target. Returns its length.
static int64_t read_own_file(char *buffer, size_t bytes, bool link, int64_t offset) {
  char path[128];
  if (snprintf(path, sizeof path, "/proc/self/%s", buffer) >= (int)sizeof path) return -1;
  memset(buffer, 0, strlen(buffer));
  if (link) return readlink(path, buffer, bytes);
  int file = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  ssize_t count = file < 0 ? -1 : 1, filled = 0;
  while (count > 0 && (size_t)filled < bytes) {
    count = pread(file, buffer + filled, bytes - (size_t)filled, offset + filled);
    if (count > 0) filled += count;
  }
  if (file >= 0) close(file);
  return count < 0 ? -1 : filled;
}

// One of several calls of the same name. Its own buffer follows.
struct row {
  int64_t result, arguments[CALL_ARGUMENTS];
};

static bool is_table(const char *buffer, size_t bytes, int64_t row_bytes) {
  return bytes > CALL_NAME_BYTES && is_text(buffer, CALL_NAME_BYTES) && strcmp(buffer, "each") != 0 &&
         in_range(row_bytes, sizeof(struct row), (int64_t)bytes) && row_bytes % sizeof(int64_t) == 0;
}

// The buffer has a call's name, and then rows. A round trip costs a command more than most calls do.
// NOLINTNEXTLINE(misc-no-recursion): is_table refuses a table of tables.
static void call_each(struct connection *from, char *buffer, size_t bytes, size_t row_bytes) {
  for (size_t at = CALL_NAME_BYTES; at + row_bytes <= bytes; at += row_bytes) {
    struct row *row = (struct row *)(buffer + at);
    row->result = call_serve(from, buffer, row->arguments, row + 1, row_bytes - sizeof *row);
  }
}

#define CALL(called, in_bounds, result) \
  if (strcmp(name, #called) == 0) return (in_bounds) ? (int64_t)(result) : REFUSED
#define RUN(called, in_bounds, action) CALL(called, in_bounds, (action, 0))

// `from` is NULL for this process. `a` has the arguments.
// NOLINTNEXTLINE(misc-no-recursion): see call_each.
int64_t call_serve(struct connection *from, const char *name, const int64_t *a, void *buffer, size_t bytes) {
  bool active = from == NULL || from->first_channel >= 0;
  bool channel = is_channel(from, a[0]), hooked = is_open(from, a[0], CHANNEL_HOOKED);
  // For the calls about one thread, whose arguments begin with a slot, a serial and a channel.
  bool slot = active && is_slot(a[0]) && (uint32_t)a[1] != 0, thread = slot && is_channel(from, a[2]);
  bool sleep = bytes >= sizeof(struct sleep);

  RUN(ring_take, channel && bytes >= sizeof(struct batch), sw_ring_take(a[0], buffer));
  RUN(each, is_table(buffer, bytes, a[0]), call_each(from, buffer, bytes, a[0]));
  CALL(read, true, read_memory(buffer, a[0], bytes));
  CALL(thread_cpu_time, true, thread_cpu_time(a[0]));
  CALL(sample_thread, thread, sw_sample_thread(a[0], a[1], a[2], sleep ? buffer : NULL));
  CALL(futex_sleep, slot && sleep, sw_futex_sleep(a[0], a[1], buffer));
  CALL(signal_sleeper, thread, sw_signal_sleeper(a[0], a[1], a[2], a[3]));
  CALL(answer_is_coming, slot, sw_answer_is_coming(a[0], a[1]));
  RUN(sample_java_frames, thread, sw_sample_java_frames(a[0], a[1], a[2]));
  CALL(watch_word, channel && bytes == 3 * sizeof(uint64_t), sw_watch_word(a[0], a[1], buffer));
  CALL(watch_end, channel, sw_watch_end(a[0], a[1]));
  RUN(thread_select, thread, sw_thread_select(a[0], a[1], a[2], a[3]));
  CALL(threads_scan, active, sw_threads_scan(a[0]));
  CALL(threads_list, active, sw_threads_list(buffer, bytes / (THREAD_LIST_WORDS * sizeof(int64_t))));
  RUN(threads_tie, active, sw_threads_tie(buffer, bytes / sizeof(int64_t)));

  CALL(maintain, active, sw_maintain(a[0]));
  RUN(guard_handlers, active, sw_guard_handlers());
  CALL(ring_written, channel, sw_ring_written(a[0]));
  CALL(ring_used, channel, sw_ring_used(a[0]));
  CALL(ring_capacity, channel, sw_ring_capacity(a[0]));
  CALL(channel_open,
       is_open(from, a[0], CHANNEL_CLOSED) && in_range(a[1], CHANNEL_SNAPSHOT, CHANNEL_HOOKED) &&
           in_range(a[2], SHORTEST_INTERVALS[a[1]], LONGEST_INTERVAL),
       sw_channel_open(a[0], a[1], a[2]));
  CALL(channel_flush, channel, sw_channel_flush(a[0]));
  RUN(channel_checkpoint, is_open(from, a[0], CHANNEL_WALL), sw_channel_checkpoint(a[0]));
  RUN(channel_close, channel, sw_channel_close(a[0]));
  CALL(channel_take_lost, channel, sw_channel_take_lost(a[0]));
  CALL(channel_failed_timers, channel, sw_channel_failed_timers(a[0]));

  CALL(counter_signal, active, sw_counter_signal(a[0]));
  CALL(counter_select, thread, sw_counter_select(a[0], a[1], a[2], a[3]));
  CALL(channel_threads, channel,
       sw_channel_threads(a[0], a[1], buffer, bytes / (THREAD_LIST_WORDS * sizeof(int64_t))));
  RUN(process_usage, bytes == sizeof(struct usage), sw_process_usage(buffer));

  CALL(take_thinned, channel, sw_take_thinned(a[0]));
  CALL(heap_start, hooked && channels[a[0]].on_close == NULL && bytes == sizeof(struct sampling_layout),
       sw_heap_start(a[0], a[1], buffer));
  RUN(heap_mute, hooked, sw_heap_mute(a[0]));
  RUN(heap_allocated, active, sw_heap_allocated(buffer, bytes / sizeof(int64_t)));
  CALL(heap_watch, active, sw_heap_watch(a[0]));
  CALL(heap_used, active, sw_heap_used());
  CALL(heap_collect, active, sw_heap_collect());
  RUN(heap_shares_left, active, sw_heap_shares_left(buffer, bytes / sizeof(int64_t)));
  RUN(heap_drop, active, sw_heap_drop(buffer, bytes / sizeof(int64_t)));
  CALL(native_start, hooked && channels[a[0]].on_close == NULL, sw_native_start(a[0], a[1], a[2], a[3]));
  RUN(native_mute, hooked, sw_native_mute(a[0]));
  RUN(native_follow, active, sw_native_follow());
  RUN(native_shares_left, active, sw_native_shares_left(buffer, bytes / sizeof(int64_t)));
  RUN(native_drop, active, sw_native_drop(buffer, bytes / sizeof(int64_t)));
  CALL(native_below_peak, active, sw_native_below_peak());
  CALL(anonymous_bytes, channel, sw_anonymous_bytes(a[0]));
  CALL(resident_bytes, active, sw_resident_bytes(a[0], a[1]));
  CALL(native_unseen, active, sw_native_unseen(buffer, bytes));
  bool handle = in_range(a[1], 0, HANDLE_KINDS - 1);
  CALL(handles_start, hooked && handle && channels[a[0]].on_close == NULL, sw_handles_start(a[0], a[1]));
  RUN(handles_mute, hooked && handle, sw_handles_mute(a[0], a[1]));
  RUN(handles_shares_left, active && in_range(a[0], 0, HANDLE_KINDS - 1),
      sw_handles_shares_left(a[0], buffer, bytes / sizeof(int64_t)));

  CALL(copy_freeze, bytes == sizeof(struct copy_plan) && (a[0] == 0 || is_readable(a[0])),
       sw_copy_freeze(owner_of(from), a[0], buffer));
  CALL(copy_read, bytes > 0, sw_copy_read(owner_of(from), a[0], buffer, bytes));
  CALL(copy_drop, true, sw_copy_drop(owner_of(from), a[0], a[1]));
  CALL(copy_end, true, sw_copy_end(owner_of(from)));

  CALL(activate,
       (from == NULL || !active) && in_range(a[1], MIN_STACK_BYTES, a[0] / 2) && a[0] <= MAX_RING_BYTES,
       activate(from, a[0], a[1]));
  RUN(deactivate, channel, deactivate(from, a[0]));
  CALL(connect, bytes == sizeof(struct layouts), sw_connect(buffer));
  CALL(record_inlining, true, sw_record_inlining());
  CALL(version, true, PROBE_VERSION);
  CALL(pid, true, getpid());
  CALL(joined_tid, true, sw_joined_tid());
  CALL(load_counter, true, sw_load_counter());
  CALL(own_link, true, sw_own_link());
  CALL(await_loader, from == NULL, sw_await_loader());
  CALL(span_table, true, sw_span_table());
  CALL(signal, true, probe_signal);
  CALL(process_cpu_time, true, sw_process_cpu_time());
  CALL(condition_met_at, in_range(a[0], 0, CONDITION_COUNT - 1), sw_condition_met_at(a[0]));
  CALL(handler_calls, true, sw_handler_calls());
  CALL(handler_time, true, sw_handler_time());
  CALL(read_own_file, is_text(buffer, bytes), read_own_file(buffer, bytes, a[0], a[1]));
  CALL(allow_reading, from != NULL, allow_reading(from));
  CALL(watchdog_start, from == NULL && channel && is_text(buffer, bytes),
       sw_watchdog_start(a[0], a[1], buffer));
  RUN(heartbeat, from == NULL, sw_heartbeat());
  return REFUSED;
}

void call_hang_up(struct connection *connection) {
  sw_copy_end(connection);
  if (connection->first_channel >= 0) deactivate(connection, connection->first_channel);
  if (connection->may_trace) prctl(PR_SET_PTRACER, 0);
  jvm_detach();
}

EXPORT int64_t sw_call(const char *name, const int64_t *arguments, void *buffer, int bytes) {
  return call_serve(NULL, name, arguments, buffer, (size_t)bytes);
}
