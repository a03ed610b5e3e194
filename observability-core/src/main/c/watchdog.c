// Notices that Java has stopped running, and copies every thread's stack while it is stopped.
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "probe.h"

enum { PASSES = 3 };
static const int64_t ANSWER_TIME = 50 * MILLISECOND, LONGEST_POLL = 100 * MILLISECOND;

static void watch(void);
static struct worker watchdog = {.name = "stackweave-hang", .run = watch};

static atomic_flag taken = ATOMIC_FLAG_INIT;
static _Atomic int stall_channel = CHANNEL_COUNT;
static int64_t threshold;
static char report_path[PATH_MAX];
static _Atomic int64_t last_beat;
static _Atomic pid_t beating_thread;

// 0 during a stall, until the watchdog or a heartbeat finds that Java runs.
static _Atomic int64_t stall_end;

// Not dprintf, which allocates: malloc may be what is stuck.
__attribute__((format(printf, 2, 3))) static void print(int report, const char *format, ...) {
  char text[PATH_MAX + 128];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  // On a full disk the file stays short, which is better than none.
  if (write(report, text, strlen(text)) < 0) return;
}

static uint64_t parse_hex(const char **text) {
  char digits[20] = "0x";
  size_t length = strspn(*text, "0123456789abcdef");
  memcpy(digits + 2, *text, length > 16 ? 16 : length);
  *text += length + 1;
  const char *at = digits;
  return parse_number(&at);
}

// A line of the maps file reads "start-end permissions offset device inode path".
static bool print_if_inside(int report, const char *line, uintptr_t pc) {
  uint64_t start = parse_hex(&line), end = parse_hex(&line);
  if (pc < start || pc >= end) return false;
  line += strlen("r-xp ");
  uint64_t offset = parse_hex(&line);
  const char *path = strpbrk(line, "/[");
  print(report, "%s+0x%" PRIx64, path == NULL ? "[generated code]" : path, pc - start + offset);
  return true;
}

static void print_place(int report, uintptr_t pc) {
  int maps = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
  char text[2 * PATH_MAX];
  size_t held = 0;
  bool found = false;
  for (ssize_t count; !found && (count = read(maps, text + held, sizeof text - 1 - held)) > 0;) {
    text[held + (size_t)count] = 0;
    char *line = text;
    for (char *end; !found && (end = strchr(line, '\n')) != NULL; line = end + 1) {
      *end = 0;
      found = print_if_inside(report, line, pc);
    }
    held = strlen(line);
    memmove(text, line, held);
  }
  close(maps);
}

static void print_thread(int report, const struct slot *slot) {
  char text[64];
  snprintf(text, sizeof text, "/proc/self/task/%d/comm", slot->tid);
  int comm = open(text, O_RDONLY | O_CLOEXEC);
  ssize_t length = read(comm, text, sizeof text);
  close(comm);
  for (ssize_t i = 0; i < length; i++) {
    if ((unsigned char)text[i] < ' ' || text[i] == '"') text[i] = '?';
  }
  print(report, "\"%.*s\" tid=%d pc=0x%" PRIxPTR " ", length > 0 ? (int)length - 1 : 0, text, slot->tid,
        slot->last_pc);
  print_place(report, slot->last_pc);
  print(report, "\n");
}

// For a JVM that never resumes. If it does, the file is deleted, and Java makes a capture instead.
static void write_report(int64_t since) {
  char partial[PATH_MAX + 8];
  snprintf(partial, sizeof partial, "%s.part", report_path);
  int report = open(partial, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600);
  if (report < 0) return;
  print(report, "Java has not run for %" PRId64 " ms. Threads that have not stopped:\n",
        (monotonic_time() - since) / MILLISECOND);
  print(report, "(For their Java frames, run: java -jar stackweave-agent.jar dump %d)\n", getpid());
  for (int i = 0; i < slot_count; i++) {
    int32_t state = slots[i].last_java_state;
    if (slots[i].tid != 0 && (state == vm.state_in_java || state == vm.state_in_vm)) {
      print_thread(report, &slots[i]);
    }
  }
  if (close(report) == 0) rename(partial, report_path);
}

static void end_stall(void) {
  int64_t unset = 0;
  atomic_compare_exchange_strong(&stall_end, &unset, monotonic_time());
}

// A stripped libjvm hides its safepoint state. But a safepoint puts the heartbeat's thread to
// sleep, which a lack of CPU or other work does not.
static bool java_is_held(void) { return vm.safepoint_state != 0 ? at_safepoint() : !runs(beating_thread); }

static bool still_stalled(int64_t beat) {
  if (stall_end == 0 && last_beat == beat && java_is_held() && !watchdog.stopping) return true;
  end_stall();
  return false;
}

static int64_t next_poll(void) {
  return monotonic_time() + (threshold / 8 < LONGEST_POLL ? threshold / 8 : LONGEST_POLL);
}

// Returns false as soon as the stall is over.
static bool stalled_until(int64_t beat, int64_t time) {
  while (still_stalled(beat)) {
    if (monotonic_time() >= time) return true;
    int64_t poll = next_poll();
    worker_sleep_until(&watchdog, poll < time ? poll : time);
  }
  return false;
}

static void sample_all(int64_t beat) {
  pthread_mutex_lock(&sweep_lock);
  threads_scan(true);
  for (int i = 0; i < slot_count && still_stalled(beat); i++) {
    slots[i].last_java_state = 0;
    if (slots[i].tid == 0) continue;
    channels[stall_channel].lost += atomic_exchange(&slots[i].owed[stall_channel], 0);
    // The last of the ring is kept for the threads that run, which are the ones that matter.
    if (ring_eighths_used(stall_channel) < 7 || runs(slots[i].tid)) {
      sample_thread(&slots[i], stall_channel, 1);
    } else {
      channels[stall_channel].lost++;
    }
  }
  pthread_mutex_unlock(&sweep_lock);
}

// Marks bracket a stall's stacks in the ring, so that the next stall need not wait for the walker.
static bool mark(int type, int64_t time) { return write_weight(type, slots, stall_channel, time); }

static void capture_stall(int64_t beat, int64_t start) {
  if (!mark(RECORD_STALL_BEGAN, start)) return;
  stall_end = 0;
  for (int pass = 0; pass < PASSES && still_stalled(beat); pass++) {
    sample_all(beat);
    if (stalled_until(beat, monotonic_time() + ANSWER_TIME)) write_report(start);
    stalled_until(beat, pass + 1 < PASSES ? monotonic_time() + threshold : INT64_MAX);
  }
  unlink(report_path);
  while (!mark(RECORD_STALL_ENDED, stall_end) && worker_sleep_until(&watchdog, next_poll())) {
  }
}

static void watch(void) {
  int64_t seen_running = monotonic_time();
  for (int64_t due; worker_sleep_until(&watchdog, due = next_poll());) {
    int64_t now = monotonic_time(), beat = last_beat;
    // A heartbeat can also be late for lack of CPU, or behind other work. And if this thread
    // overslept too, the whole process was suspended. Neither is a stall.
    if (!java_is_held() || now - due > threshold / 2) seen_running = now;
    if (beat > seen_running) seen_running = beat;
    if (now - seen_running > threshold) {
      capture_stall(beat, seen_running);
      seen_running = monotonic_time();
    }
  }
}

// On the thread that will beat.
int sw_watchdog_start(int channel, int64_t threshold_nanos, const char *path) {
  if (atomic_flag_test_and_set(&taken)) return false;
  stall_channel = channel;
  threshold = threshold_nanos;
  snprintf(report_path, sizeof report_path, "%s", path);
  last_beat = monotonic_time();
  beating_thread = sw_current_tid();
  return worker_start(&watchdog);
}

void watchdog_stop(int first_channel) {
  if (stall_channel / CLIENT_CHANNELS == first_channel / CLIENT_CHANNELS) {
    worker_stop(&watchdog);
    stall_channel = CHANNEL_COUNT;
    atomic_flag_clear(&taken);
  }
}

void sw_heartbeat(void) {
  last_beat = monotonic_time();
  end_stall();
}
