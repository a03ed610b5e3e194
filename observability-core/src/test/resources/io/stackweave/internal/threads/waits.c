/* Native waits for WaitScenes: real mutexes of every kind, and things that only look like one. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

pthread_mutex_t *new_mutex(const char *kind) {
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  if (!strcmp(kind, "recursive")) pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
  if (!strcmp(kind, "checked")) pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_ERRORCHECK);
  if (!strcmp(kind, "adaptive")) pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_ADAPTIVE_NP);
  if (!strcmp(kind, "robust")) pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
  if (!strcmp(kind, "inherit")) pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT);
  if (!strcmp(kind, "shared")) pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
  pthread_mutex_t *mutex = malloc(sizeof *mutex);
  pthread_mutex_init(mutex, &attributes);
  return mutex;
}

void lock(pthread_mutex_t *mutex) {
  if (pthread_mutex_lock(mutex)) abort();
}

void unlock(pthread_mutex_t *mutex) { pthread_mutex_unlock(mutex); }

void lock_within_an_hour(pthread_mutex_t *mutex) {
  struct timespec deadline = {time(NULL) + 3600, 0};
  pthread_mutex_timedlock(mutex, &deadline);
}

static sem_t locked;

static void *lock_and_end(void *mutex) {
  lock(mutex);
  return NULL;
}

static void *lock_and_stay(void *mutex) {
  pthread_setname_np(pthread_self(), "c-owner");
  lock(mutex);
  sem_post(&locked);
  for (;;) pause();
  return NULL;
}

void lock_on_a_thread_that_ends(pthread_mutex_t *mutex) {
  pthread_t thread;
  pthread_create(&thread, NULL, lock_and_end, mutex);
  pthread_join(thread, NULL);
}

void lock_on_a_native_thread(pthread_mutex_t *mutex) {
  pthread_t thread;
  sem_init(&locked, 0, 0);
  pthread_create(&thread, NULL, lock_and_stay, mutex);
  sem_wait(&locked);
}

/* Byte for byte a contended mutex with a live owner, but somebody else's lock. */
void wait_on_a_lookalike(const pthread_mutex_t *held, int through_libc) {
  pthread_mutex_t copy = *held;
  copy.__data.__lock = 2;
  while (through_libc) syscall(SYS_futex, &copy, FUTEX_WAIT_PRIVATE, 2, NULL);
  for (;;) {
#ifdef __aarch64__
    register long number __asm__("x8") = SYS_futex, address __asm__("x0") = (long)&copy;
    register long command __asm__("x1") = FUTEX_WAIT_PRIVATE, value __asm__("x2") = 2;
    register long timeout __asm__("x3") = 0;
    __asm__ volatile("svc #0"
                     : "+r"(address)
                     : "r"(number), "r"(command), "r"(value), "r"(timeout)
                     : "memory");
#else
    long number = SYS_futex;
    register long timeout __asm__("r10") = 0;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(&copy), "S"((long)FUTEX_WAIT_PRIVATE), "d"(2L), "r"(timeout)
                     : "rcx", "r11", "memory");
#endif
  }
}

void poll_file(const char *path) {
  struct pollfd set = {open(path, O_RDWR), POLLIN, 0};
  poll(&set, 1, -1);
}

int own_tid(void) { return (int)syscall(SYS_gettid); }
