// The hook for pthread_create. A thread holds an entry of the table from that call until it ends.
#include <errno.h>

#include "handles.h"

typedef void *routine(void *);

static _Atomic uint32_t serials[MAX_THREADS];  // 0 for a free entry
static struct start {
  routine *_Atomic function;
  void *_Atomic argument;
} starts[MAX_THREADS];
static pthread_key_t end_key;

// Copied when the probe is loaded, as the allocators are.
static __typeof__(&pthread_create) real_create;
__attribute__((constructor)) static void find_real_function(void) { real_create = pthread_create; }

static void on_end(void *start) { serials[(struct start *)start - starts] = 0; }

// Its last call is a jump, so no frame of the probe stays at the root of the thread's stack.
static void *begin(void *entry) {
  struct start *start = entry;
  routine *function = start->function;
  void *argument = start->argument;
  if (pthread_setspecific(end_key, start) != 0) on_end(start);
  return function(argument);
}

static int take_entry(uint32_t serial) {
  for (int index = 0; index < MAX_THREADS; index++) {
    uint32_t empty = 0;
    if (atomic_load_explicit(&serials[index], memory_order_relaxed) == 0 &&
        atomic_compare_exchange_strong(&serials[index], &empty, serial)) {
      return index;
    }
  }
  return -1;
}

static int hook_create(pthread_t *thread, const pthread_attr_t *attributes, routine *function,
                       void *argument) {
  if (thread_handles.tap.listeners == 0 || !handles_are_ours()) {
    return real_create(thread, attributes, function, argument);
  }
  uint32_t serial = handles_new_serial();
  int index = take_entry(serial);
  if (index >= 0) {
    starts[index].function = function;
    starts[index].argument = argument;
    function = begin;
    argument = &starts[index];
  }
  int error = real_create(thread, attributes, function, argument);
  if (error == 0) {
    handles_offer(&thread_handles, "thread", (uint32_t)index, index >= 0 ? serial : 0);
  } else if (index >= 0) {
    serials[index] = 0;
  }
  return error;
}

static bool prepare(void) {
  static struct import table[1];
  if (table[0].name == NULL && pthread_key_create(&end_key, on_end) == 0) {
    table[0] = (struct import){"pthread_create", hook_create, real_create};
    imports_define(IMPORTS_THREADS, table, 1);
  }
  return table[0].name != NULL;
}

static bool is_live(uint32_t index, uint32_t serial) {
  return index < MAX_THREADS && serials[index] == serial;
}

struct handles thread_handles = {.group = IMPORTS_THREADS, .prepare = prepare, .is_live = is_live};
