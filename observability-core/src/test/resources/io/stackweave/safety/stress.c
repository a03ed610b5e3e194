// Runs the probe's ring, handler, timers and pacer outside a JVM, for the sanitizers. The ring is
// small, so that it wraps and fills, and it is unmapped again and again under threads that write.
#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "probe.h"

#define CHECK(condition) \
  if (!(condition)) fprintf(stderr, "line %d: %s\n", __LINE__, #condition), abort()

enum { CPU = 1, WALL = 2, PATTERNS = 3, WRITERS = 3, SPINNERS = 2 };
enum { RING_BYTES = 256 * 1024, STACK_BYTES = 16 * 1024 };

static atomic_bool stopping;
static int64_t stacks, copied_sleepers, patterns, last_number[WRITERS];

// What the handler reads of HotSpot's Thread.
struct vm_thread {
  uint64_t unused, stack_base, stack_size;
};

void thread_hook_follow(bool follow) { (void)follow; }

bool thread_hook_intact(void) { return true; }

static void *write_patterns(void *argument) {
  for (int64_t number = 1; !stopping; sched_yield()) {
    if (!ring_enter(PATTERNS)) continue;
    uint64_t seal;
    size_t length = (size_t)(number * 97 % 5000);
    struct record *record = ring_reserve(PATTERNS, sizeof *record + length, &seal);
    if (record != NULL) {
      record->type = RECORD_NAME;
      record->channel = PATTERNS;
      record->slot = (intptr_t)argument;
      record->time = monotonic_time();  // the ring measures its reader's lag by it
      record->weight = number++;
      record->java_id = (int64_t)length;
      memset(record + 1, (char)record->weight, length);
      ring_commit(record, seal);
    }
    ring_leave(PATTERNS);
  }
  return NULL;
}

// One spinner looks like a thread of the JVM, whose stack is copied directly.
static void *spin(void *like_java) {
  struct vm_thread self = {0, (uintptr_t)__builtin_frame_address(0), 1 << 20};
  if (like_java != NULL) pthread_setspecific((pthread_key_t)java.thread_key, &self);
  for (errno = 4242; !stopping;) CHECK(*(volatile int *)&errno == 4242);
  pthread_setspecific((pthread_key_t)java.thread_key, NULL);
  return NULL;
}

static void *nap(void *argument) {
  while (!stopping) usleep(3000);
  return argument;
}

static void check(const struct record *record, bool *seen_this_round) {
  CHECK(record->size >= sizeof *record && record->size % sizeof *record == 0);
  if (record->channel == PATTERNS) {
    // Within one mapping of the ring, no record is lost, repeated or out of order.
    int64_t *last = &last_number[record->slot];
    CHECK(seen_this_round[record->slot] ? record->weight == *last + 1 : record->weight > *last);
    seen_this_round[record->slot] = true;
    *last = record->weight;
    for (int64_t i = 0; i < record->java_id; i++) {
      CHECK(((const char *)(record + 1))[i] == (char)record->weight);
    }
    patterns++;
    return;
  }
  CHECK((record->channel == CPU || record->channel == WALL) && record->weight > 0);
  if (record->type == RECORD_STACK) {
    const struct sample *sample = (const struct sample *)record;
    CHECK(sample->stack_length <= STACK_BYTES);
    CHECK(sizeof *sample + sample->stack_length <= record->size);
    CHECK(sample->registers[REGISTER_SP] - sample->stack_start <= RED_ZONE + 7);
    ++*(sample->flags & SAMPLE_BLOCKED ? &copied_sleepers : &stacks);
  }
}

static void run_round(void) {
  CHECK(sw_activate(RING_BYTES, STACK_BYTES) == 0);
  sw_threads_scan(true);
  sw_channel_open(CPU, CHANNEL_CPU, MILLISECOND);
  sw_channel_open(WALL, CHANNEL_WALL, MILLISECOND);
  bool seen[WRITERS] = {false};
  for (int64_t end = monotonic_time() + 50 * MILLISECOND; monotonic_time() < end;) {
    struct batch batch;
    sw_ring_take(0, &batch);
    for (const char *at = (void *)batch.address, *last = at + batch.bytes; at < last;) {
      check((const struct record *)at, seen);
      at += ((const struct record *)at)->size;
    }
  }
  // The wall channel is left open on purpose.
  sw_channel_close(CPU);
  sw_deactivate(0);
}

int main(void) {
  pthread_key_t key;
  CHECK(sw_memory_init() && pthread_key_create(&key, NULL) == 0);
  vm = (struct vm_layout){.anchor = 8, .stack_base = 8, .stack_size = 16};
  java = (struct java_layout){.thread_key = key, .not_terminated = 1};
  pthread_t threads[WRITERS + SPINNERS + 1];
  for (intptr_t i = 0; i < WRITERS + SPINNERS + 1; i++) {
    void *(*run)(void *) = i < WRITERS ? write_patterns : i < WRITERS + SPINNERS ? spin : nap;
    CHECK(pthread_create(&threads[i], NULL, run, (void *)(i < WRITERS ? i : i - WRITERS)) == 0);
  }
  // Several seconds of rounds, and on a busy machine as many as it takes to see each kind of record.
  int64_t end = monotonic_time() + 3 * SECOND;
  while (monotonic_time() < end || stacks == 0 || copied_sleepers == 0 || patterns == 0) run_round();
  stopping = true;
  for (size_t i = 0; i < sizeof threads / sizeof *threads; i++) pthread_join(threads[i], NULL);
  printf("checked %ld stacks, %ld sleepers and %ld patterns\n", stacks, copied_sleepers, patterns);
  return 0;
}
