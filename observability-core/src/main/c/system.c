// Clocks, reads that cannot fault, and native threads.
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#include "probe.h"

static _Atomic pid_t own_pid;

// Open only where a sandbox denies process_vm_readv.
static _Atomic int memory_file = -1;

static int64_t clock_time(clockid_t clock) {
  struct timespec time;
  return clock_gettime(clock, &time) == 0 ? time.tv_sec * SECOND + time.tv_nsec : -1;
}

int64_t monotonic_time(void) { return clock_time(CLOCK_MONOTONIC); }

// The kernel's encoding of "scheduler clock of this thread".
clockid_t thread_cpu_clock(pid_t tid) { return (clockid_t)(~(unsigned)tid << 3 | 6); }

int64_t thread_cpu_time(pid_t tid) { return clock_time(thread_cpu_clock(tid)); }

int64_t kernel_tick(void) {
  struct timespec tick;
  return syscall(SYS_clock_getres, CLOCK_MONOTONIC_COARSE, &tick) == 0 && tick.tv_nsec > 0 ? tick.tv_nsec : 1;
}

size_t read_memory(void *into, uintptr_t address, size_t length) {
  struct iovec local = {into, length}, remote = {(void *)address, length};
  ssize_t count = memory_file < 0 ? syscall(SYS_process_vm_readv, own_pid, &local, 1, &remote, 1, 0)
                                  : syscall(SYS_pread64, memory_file, into, length, address);
  return count < 0 ? 0 : (size_t)count;
}

uint64_t read_word(uintptr_t address, size_t size) {
  uint64_t word = 0;
  return read_memory(&word, address, size) == size ? word : 0;
}

EXPORT int sw_memory_init(void) {
  static const uint64_t known = 1;
  own_pid = getpid();
  if (read_word((uintptr_t)&known, sizeof known) != known && memory_file < 0) {
    memory_file = open("/proc/self/mem", O_RDONLY | O_CLOEXEC);
  }
  return read_word((uintptr_t)&known, sizeof known) == known;
}

EXPORT int sw_read(void *into, uintptr_t address, int length) {
  return (int)read_memory(into, address, (size_t)length);
}

EXPORT int sw_current_tid(void) { return (int)syscall(SYS_gettid); }

EXPORT int64_t sw_thread_cpu_time(int tid) { return thread_cpu_time(tid); }

int64_t sw_process_cpu_time(void) { return clock_time(CLOCK_PROCESS_CPUTIME_ID); }

// strtoul would bind to a symbol of glibc 2.38 when built there.
uint64_t parse_number(const char **text) {
  const char *at = *text;
  uint64_t value = 0, base = 10;
  while (*at == ' ') at++;
  if (at[0] == '0' && at[1] == 'x') {
    base = 16;
    at += 2;
  }
  for (; (*at >= '0' && *at <= '9') || (base == 16 && *at >= 'a' && *at <= 'f'); at++) {
    value = value * base + (uint64_t)(*at <= '9' ? *at - '0' : *at - 'a' + 10);
  }
  *text = at;
  return value;
}

void *map_zeroed(size_t bytes) {
  void *memory =
      mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) return NULL;
  // A huge page would be zeroed inside the handler, and would count as resident.
  madvise(memory, bytes, MADV_NOHUGEPAGE);
  return memory;
}

static int open_task_file(pid_t tid, const char *name) {
  char path[64];
  snprintf(path, sizeof path, "/proc/self/task/%d/%s", tid, name);
  return open(path, O_RDONLY | O_CLOEXEC);
}

bool read_task_file(pid_t tid, const char *name, char *text, size_t size) {
  int file = open_task_file(tid, name);
  if (file < 0) return false;
  ssize_t length = read(file, text, size - 1);
  close(file);
  text[length < 0 ? 0 : length] = 0;
  return length > 0;
}

// A worker takes no signal that is meant for the application, but is sampled like any other thread.
static void follow_signal(struct worker *worker) {
  if (worker->signal != probe_signal) {
    sigset_t blocked;
    sigfillset(&blocked);
    sigdelset(&blocked, worker->signal = probe_signal);
    pthread_sigmask(SIG_SETMASK, &blocked, NULL);
  }
}

static void *worker_main(void *argument) {
  struct worker *worker = argument;
  prctl(PR_SET_NAME, worker->name);
  worker->signal = -1;
  follow_signal(worker);
  worker->run();
  return NULL;
}

bool worker_start(struct worker *worker) {
  if (!worker->started) {
    worker->stopping = 0;
    worker->started = pthread_create(&worker->thread, NULL, worker_main, worker) == 0;
  }
  return worker->started;
}

void worker_wake(struct worker *worker) {
  worker->woken = 1;
  syscall(SYS_futex, &worker->woken, FUTEX_WAKE_PRIVATE, 1);
}

void worker_stop(struct worker *worker) {
  if (worker->started) {
    worker->stopping = 1;
    worker_wake(worker);
    pthread_join(worker->thread, NULL);
    worker->started = false;
  }
}

bool worker_sleep_until(struct worker *worker, int64_t time) {
  struct timespec until = {time / SECOND, time % SECOND};
  follow_signal(worker);
  while (!atomic_exchange(&worker->woken, 0) && !worker->stopping && monotonic_time() < time) {
    syscall(SYS_futex, &worker->woken, FUTEX_WAIT_BITSET_PRIVATE, 0, &until, NULL, FUTEX_BITSET_MATCH_ANY);
  }
  return !worker->stopping;
}
