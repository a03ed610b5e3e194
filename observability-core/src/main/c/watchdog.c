// Notices that Java has stopped running, and copies every thread's stack while it is stopped.
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "probe.h"

enum { PASSES = 3 };
static const int64_t ANSWER_TIME = 50 * MILLISECOND;

static void watch(void);
static struct worker watchdog = {.name = "stackweave-hang", .run = watch};

static atomic_flag taken = ATOMIC_FLAG_INIT;
static _Atomic int stall_channel = CHANNEL_COUNT;
static int64_t threshold;
static char report_path[PATH_MAX];
static _Atomic int64_t last_beat;
static _Atomic int64_t stalled_since;  // nonzero from a stall's first pass until Java takes it
static _Atomic bool sampling;

// A heartbeat can also be late for lack of CPU. That is no stall.
static bool at_safepoint(void) {
  return vm.safepoint_state == 0 || *(volatile int32_t *)vm.safepoint_state != 0;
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
  dprintf(report, "%s+0x%" PRIx64, path == NULL ? "[generated code]" : path, pc - start + offset);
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
  dprintf(report, "\"%.*s\" tid=%d pc=0x%" PRIxPTR " ", length > 0 ? (int)length - 1 : 0, text,
          slot->tid, slot->last_pc);
  print_place(report, slot->last_pc);
  dprintf(report, "\n");
}

// For a JVM that never resumes. One that does deletes the file, and makes a capture instead.
static void write_report(int64_t since) {
  char partial[PATH_MAX + 8];
  snprintf(partial, sizeof partial, "%s.part", report_path);
  int report = open(partial, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600);
  if (report < 0) return;
  dprintf(report, "Java has not run for %" PRId64 " ms. Threads that have not stopped:\n",
          (monotonic_time() - since) / MILLISECOND);
  for (int i = 0; i < slot_count; i++) {
    int32_t state = slots[i].last_java_state;
    if (slots[i].tid != 0 && (state == vm.state_in_java || state == vm.state_in_vm)) {
      print_thread(report, &slots[i]);
    }
  }
  if (close(report) == 0) rename(partial, report_path);
}

static void sample_all(void) {
  pthread_mutex_lock(&sweep_lock);
  threads_scan(true);
  for (int i = 0; i < slot_count && ring_eighths_used(stall_channel) < 7; i++) {
    slots[i].last_java_state = 0;
    slots[i].owed[stall_channel] = 0;
    if (slots[i].tid != 0) sample_thread(&slots[i], stall_channel, 1);
  }
  pthread_mutex_unlock(&sweep_lock);
}

static void capture_stall(int64_t beat) {
  sampling = true;
  stalled_since = beat;
  for (int pass = 0; pass < PASSES && last_beat == beat; pass++) {
    sample_all();
    if (!worker_sleep_until(&watchdog, monotonic_time() + ANSWER_TIME)) break;
    if (last_beat == beat) write_report(beat);
    for (int64_t next = monotonic_time() + threshold; last_beat == beat && monotonic_time() < next;) {
      if (!worker_sleep_until(&watchdog, monotonic_time() + threshold / 8)) break;
    }
  }
  sampling = false;
}

static void watch(void) {
  int64_t awake_since = monotonic_time(), reported_beat = 0;
  for (int64_t due; worker_sleep_until(&watchdog, due = monotonic_time() + threshold / 8);) {
    int64_t now = monotonic_time(), beat = last_beat;
    // If this thread overslept too, the whole process was suspended.
    if (now - due > threshold / 2) awake_since = now;
    if (now - beat > threshold && now - awake_since > threshold && beat != reported_beat &&
        stalled_since == 0 && at_safepoint()) {
      reported_beat = beat;
      capture_stall(beat);
    }
  }
}

EXPORT int sw_watchdog_start(int channel, int64_t threshold_nanos, const char *path) {
  if (atomic_flag_test_and_set(&taken)) return false;
  stall_channel = channel;
  threshold = threshold_nanos;
  snprintf(report_path, sizeof report_path, "%s", path);
  last_beat = monotonic_time();
  stalled_since = 0;
  return worker_start(&watchdog);
}

void watchdog_stop(int first_channel) {
  if (stall_channel / CLIENT_CHANNELS == first_channel / CLIENT_CHANNELS) {
    worker_stop(&watchdog);
    stall_channel = CHANNEL_COUNT;
    atomic_flag_clear(&taken);
  }
}

// Returns the last beat before a stall whose stacks are all in the ring, once; otherwise 0.
EXPORT int64_t sw_heartbeat(void) {
  last_beat = monotonic_time();
  return stalled_since == 0 || sampling ? 0 : atomic_exchange(&stalled_since, 0);
}
