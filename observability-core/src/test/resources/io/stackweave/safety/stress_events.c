// Runs the memory events outside a JVM, for the sanitizers. Captures start and end under threads that
// allocate: natively through a library that comes and goes, and on the heap of the mock in mock_jvm.c.
#include <dlfcn.h>
#include <sched.h>
#include <string.h>

#include "mock_jvm.h"

enum { ALLOC = 1, LIVE = 2, NATIVE_ALLOC = 3, NATIVE_LIVE = 4, CALLERS = 2, MAX_KEYS = 4096 };
enum { RING_BYTES = 512 * 1024, STACK_BYTES = 16 * 1024, INTERVAL = 64 * 1024 };

static atomic_bool stopping;
static int64_t object_samples, block_samples, survivors, kept_blocks, ended_threads;
static struct keys {
  int64_t all[MAX_KEYS];
  int count;
} object_keys, block_keys;

void thread_hook_follow(bool follow) { (void)follow; }

bool thread_hook_intact(void) { return true; }

static void *churn(void *library) {
  void (*run)(void) = dlsym(library, "churn");
  for (; !stopping; sched_yield()) run();
  return NULL;
}

static void *load_and_close(void *path) {
  for (; !stopping; usleep(500)) {
    void *library = dlopen(path, RTLD_LAZY);
    CHECK(library != NULL);
    ((void (*)(void))dlsym(library, "churn"))();
    CHECK(dlclose(library) == 0);
  }
  return NULL;
}

static void check(const struct record *record) {
  if (record->type == RECORD_PADDING || record->type == RECORD_NAME) return;
  CHECK(record->weight > 0);
  if (record->type == RECORD_SILENT) {
    ended_threads++;
    return;
  }
  const struct detail *detail = (const struct detail *)((const char *)record + record->size) - 1;
  const char *name = (const char *)detail - detail->name_length;
  CHECK(record->type == RECORD_STACK && detail->name_length > 0);
  CHECK((const char *)((const struct sample *)record + 1) + ((const struct sample *)record)->stack_length <=
        name);
  bool on_heap = record->channel == ALLOC || record->channel == LIVE;
  CHECK(on_heap ==
        (detail->name_length == strlen(MOCK_TYPE) && memcmp(name, MOCK_TYPE, strlen(MOCK_TYPE)) == 0));
  CHECK((detail->key != 0) == (record->channel == LIVE || record->channel == NATIVE_LIVE));
  ++*(on_heap ? &object_samples : &block_samples);
  struct keys *keys = on_heap ? &object_keys : &block_keys;
  if (detail->key != 0 && keys->count < MAX_KEYS) keys->all[keys->count++] = (int64_t)detail->key;
}

// Returns how many are known to be left.
static int64_t settle(struct keys *keys, void (*ask)(int64_t *, int), void (*drop)(const int64_t *, int)) {
  struct keys shares = *keys;
  ask(shares.all, shares.count);
  int64_t left = 0;
  for (int i = 0; i < shares.count; i++) {
    CHECK(shares.all[i] >= SHARE_NOT_KNOWN && shares.all[i] <= 2 * SHARE_WHOLE);
    left += shares.all[i] > 0;
  }
  // The rest is left for the capture's end to clear.
  drop(keys->all, keys->count / 2);
  keys->count = 0;
  return left;
}

static void read_counts(void) {
  int64_t listed[64 * THREAD_LIST_WORDS], threads[64];
  int count = sw_threads_list(listed, 64);
  for (int i = 0; i < count && i < 64; i++) {
    threads[i] = listed[i * THREAD_LIST_WORDS] << 32 | (uint32_t)listed[i * THREAD_LIST_WORDS + 1];
  }
  sw_heap_allocated(threads, count < 64 ? count : 64);
  CHECK(sw_anonymous_bytes(0) != 0);
}

static void run_round(int round) {
  CHECK(sw_activate(RING_BYTES, STACK_BYTES) == 0);
  sw_threads_scan(true);
  struct sampling_layout layout = mock_layout(round % 2 == 0 ? -1 : 1 << 20);
  for (int channel = ALLOC; channel <= NATIVE_LIVE; channel++) {
    sw_channel_open(channel, CHANNEL_HOOKED, INTERVAL * channel);
    CHECK(EVENT_STARTED == (channel <= LIVE ? sw_heap_start(channel, channel == LIVE, &layout)
                                            : sw_native_start(channel, channel == NATIVE_LIVE, 0, 0)));
  }
  for (int64_t end = monotonic_time() + 40 * MILLISECOND; monotonic_time() < end; sched_yield()) {
    struct batch batch;
    sw_ring_take(0, &batch);
    for (const char *at = (void *)batch.address, *last = at + batch.bytes; at < last;) {
      check((const struct record *)at);
      at += ((const struct record *)at)->size;
    }
    sw_heap_watch(layout.weight_allowance);
    sw_native_follow();
  }
  read_counts();
  char unseen[64];
  CHECK(sw_native_unseen(unseen, sizeof unseen) <= (int)sizeof unseen && sw_native_below_peak() < 1 << 30);
  CHECK(sw_heap_collect());
  survivors += settle(&object_keys, sw_heap_shares_left, sw_heap_drop);
  kept_blocks += settle(&block_keys, sw_native_shares_left, sw_native_drop);
  // The others are left open on purpose.
  sw_channel_close(ALLOC + round % 4);
  sw_deactivate(0);
}

// Takes two copies of churn.c.
int main(int count, char **libraries) {
  CHECK(count == 3 && sw_memory_init());
  mock_start();
  void *library = dlopen(libraries[1], RTLD_NOW);
  CHECK(library != NULL);
  pthread_t threads[CALLERS + 1];
  for (int i = 0; i < CALLERS; i++) CHECK(pthread_create(&threads[i], NULL, churn, library) == 0);
  CHECK(pthread_create(&threads[CALLERS], NULL, load_and_close, libraries[2]) == 0);
  // On a busy machine, as many rounds as it takes to see each kind of result.
  int64_t end = monotonic_time() + 2 * SECOND;
  for (int round = 0; monotonic_time() < end || survivors == 0 || kept_blocks == 0 || ended_threads == 0;
       round++) {
    run_round(round);
  }
  stopping = true;
  for (int i = 0; i <= CALLERS; i++) pthread_join(threads[i], NULL);
  int64_t armed = mock_stop();
  printf("checked %ld objects, %ld blocks and %ld buffers\n", object_samples, block_samples, armed);
  return 0;
}
