// Preloaded, it times any profiler's signal handler alike. It stands in for sigaction, so that a
// profiler that checks its handler still finds its own.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { CAPACITY = 1 << 20 };

static struct sigaction installed[NSIG];
static int32_t durations[CAPACITY];
static _Atomic int count;

static int64_t now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static void timed(int number, siginfo_t *info, void *context) {
  int64_t start = now();
  installed[number].sa_sigaction(number, info, context);
  int64_t duration = now() - start;
  durations[count++ % CAPACITY] = (int32_t)duration;
}

int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
  static int (*real)(int, const struct sigaction *, struct sigaction *);
  if (real == NULL) real = dlsym(RTLD_NEXT, "sigaction");
  int wrap = (number == SIGPROF || number == SIGVTALRM || number >= SIGRTMIN) && action != NULL &&
             (action->sa_flags & SA_SIGINFO) != 0;
  struct sigaction wrapper = wrap ? *action : (struct sigaction){0};
  wrapper.sa_sigaction = timed;
  struct sigaction before = number > 0 && number < NSIG ? installed[number] : wrapper;
  if (wrap) installed[number] = *action;
  int result = real(number, wrap ? &wrapper : action, old);
  if (result == 0 && old != NULL && old->sa_sigaction == timed) *old = before;
  return result;
}

// Moves out the durations so far, in nanoseconds, and returns their number.
int takeDurations(int32_t *into, int capacity) {
  int taken = atomic_exchange(&count, 0);
  if (taken > capacity) taken = capacity;
  memcpy(into, durations, (size_t)taken * sizeof *into);
  return taken;
}

// For a process that is measured from outside: leaves the sum in the file that a variable names.
__attribute__((destructor)) static void write_total(void) {
  const char *path = getenv("HANDLER_NANOS_FILE");
  FILE *file = path == NULL ? NULL : fopen(path, "w");
  if (file == NULL) return;
  long long total = 0;
  for (int i = 0; i < count && i < CAPACITY; i++) total += durations[i];
  fprintf(file, "%lld", total);
  fclose(file);
}
