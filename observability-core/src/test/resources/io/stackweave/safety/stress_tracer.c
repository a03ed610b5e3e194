// Stops and copies a child process again and again, for the sanitizers: by the helper process, and by
// the thread that stands in for it. The buffers are exact, so that one byte too many is found.
#define OLDEST(name)
#define BIND(name, version)
#include <stdio.h>
#include <string.h>

#include "tracer.c"

#define CHECK(condition) \
  if (!(condition)) fprintf(stderr, "line %d: %s\n", __LINE__, #condition), abort()

// In the kernel's register set.
#if defined(__x86_64__)
enum { SP_INDEX = 19 };
#else
enum { SP_INDEX = 31 };
#endif

enum { ROUNDS = 200, ZONE = 128, PATIENCE_SECONDS = 30 };
static volatile uint64_t marker = 0x5EA1ED;

static struct trace *new_trace(int round) {
  size_t limit = 8 + (size_t)round * 104 % 6000;
  struct trace *trace = calloc(1, sizeof *trace + ZONE + limit);
  trace->range = (struct stack_range){.red_zone = ZONE, .limit = limit, .unknown_bytes = 1 << 20};
  trace->sp_index = SP_INDEX;
  trace->word_count = 1 + round % MAX_WORDS;
  for (size_t i = 0; i < trace->word_count; i++) trace->addresses[i] = (uintptr_t)&marker;
  return trace;
}

// ThreadSanitizer takes every clone for a fork, and breaks if the two share their memory.
#ifdef __SANITIZE_THREAD__
enum { HAS_HELPER = false };
#else
enum { HAS_HELPER = true };
#endif

static int take(int round, pid_t child, struct trace *trace) {
  return (HAS_HELPER && round % 2 == 0 ? sw_process_trace : trace_by_thread)(child, trace, PATIENCE_SECONDS);
}

int main(void) {
  pid_t child = fork();
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (;;) usleep(100);
  }
  for (int round = 0; round < ROUNDS; round++) {
    struct trace *trace = new_trace(round);
    CHECK(take(round, child, trace) == 0);
    CHECK(trace->words[trace->word_count - 1] == marker);
    CHECK(trace->stack_length > 0 && trace->stack_length <= ZONE + trace->range.limit);
    CHECK(trace->registers[SP_INDEX] - trace->stack_start < ZONE + 8);
    free(trace);
  }
  CHECK(kill(child, SIGKILL) == 0 && waitpid(child, NULL, 0) == child);
  for (int round = 0; round < 2; round++) {
    struct trace *trace = new_trace(round);
    CHECK(take(round, child, trace) == ESRCH);
    free(trace);
  }
  printf("checked %d copies\n", ROUNDS);
  return 0;
}
