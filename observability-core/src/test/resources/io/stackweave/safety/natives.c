// Native code that a profiler could disturb. Natives.java declares it.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <jni.h>
#include <limits.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#define UNUSED __attribute__((unused))
#define NATIVE(type, name, ...)                                                                    \
  JNIEXPORT type Java_io_stackweave_safety_Natives_##name(UNUSED JNIEnv *env, UNUSED jclass class, \
                                                          ##__VA_ARGS__)

static atomic_int foreign_signals;
static atomic_bool stopping;
static pthread_t threads[16];
static int thread_count;
static char library[PATH_MAX];

static void count_signal(UNUSED int number) { foreign_signals++; }

NATIVE(void, takeSignal, jint number) { signal(number, count_signal); }

NATIVE(jint, foreignSignals) { return foreign_signals; }

NATIVE(void, raise, jint number) { raise(number); }

NATIVE(jlong, handlerOf, jint number) {
  struct sigaction action = {0};
  sigaction(number, NULL, &action);
  return (jlong)action.sa_handler;
}

// The JVM needs its faults.
NATIVE(void, blockSignals, jboolean block) {
  sigset_t set;
  sigfillset(&set);
  sigdelset(&set, SIGSEGV);
  pthread_sigmask(block ? SIG_BLOCK : SIG_UNBLOCK, &set, NULL);
}

NATIVE(jboolean, isPending, jint number) {
  sigset_t set;
  sigpending(&set);
  return sigismember(&set, number);
}

NATIVE(jlong, setLimit, jint resource, jlong value) {
  struct rlimit limit;
  getrlimit(resource, &limit);
  jlong before = (jlong)limit.rlim_cur;
  limit.rlim_cur = (rlim_t)value;
  setrlimit(resource, &limit);
  return before;
}

// None of the three retries.
NATIVE(jint, poll) { return poll(NULL, 0, 600000); }

NATIVE(jint, epollWait) {
  struct epoll_event event;
  return epoll_wait(epoll_create1(EPOLL_CLOEXEC), &event, 1, 600000);
}

NATIVE(jint, sleep) { return (jint)sleep(600); }

NATIVE(jboolean, errnoHolds) {
  volatile int *error = &errno;
  *error = 4242;
  for (int i = 0; i < 5000000; i++) {
    if (*error != 4242) return false;
  }
  return true;
}

NATIVE(jboolean, open, jstring path) {
  const char *chars = (*env)->GetStringUTFChars(env, path, NULL);
  void *handle = dlopen(chars, RTLD_NOW);
  (*env)->ReleaseStringUTFChars(env, path, chars);
  return handle != NULL;
}

NATIVE(jboolean, denyProcessVmReadv) {
  struct sock_filter steps[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  struct sock_fprog program = {sizeof steps / sizeof *steps, steps};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, &program) == 0 &&
         syscall(SYS_process_vm_readv, getpid(), NULL, 0, NULL, 0, 0) == -1 && errno == EPERM;
}

NATIVE(void, setDumpable, jboolean dumpable) { prctl(PR_SET_DUMPABLE, dumpable); }

NATIVE(void, exit, jboolean really) {
  if (really) _exit(0);
}

__attribute__((noinline)) static void spin_until_stopped(void) {
  while (!stopping) {
  }
}

static void *on_small_stack(UNUSED void *argument) {
  prctl(PR_SET_NAME, "small-stack");
  spin_until_stopped();
  return NULL;
}

// Its stack has an unmapped page on each side.
static void *on_coroutine(UNUSED void *argument) {
  enum { PAGE = 4096, BYTES = 16 * PAGE };
  prctl(PR_SET_NAME, "coroutine");
  char *area = mmap(NULL, BYTES + 2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(area + PAGE, BYTES, PROT_READ | PROT_WRITE);
  ucontext_t home, away;
  getcontext(&away);
  away.uc_stack = (stack_t){.ss_sp = area + PAGE, .ss_size = BYTES};
  away.uc_link = &home;
  makecontext(&away, spin_until_stopped, 0);
  swapcontext(&home, &away);
  return NULL;
}

static void *in_malloc(UNUSED void *argument) {
  prctl(PR_SET_NAME, "malloc-loop");
  for (size_t size = 1; !stopping; size = size * 7 % 300007) {
    void *volatile block = malloc(size);
    free(block);
  }
  return NULL;
}

static void *in_dlopen(UNUSED void *argument) {
  prctl(PR_SET_NAME, "dlopen-loop");
  while (!stopping) {
    dlclose(dlopen(library, RTLD_NOW));
    // The loader's lock is not fair, and the JVM needs it too.
    usleep(50);
  }
  return NULL;
}

static void *end_at_once(void *argument) { return argument; }

static void *in_pthread_create(UNUSED void *argument) {
  prctl(PR_SET_NAME, "brief-threads");
  for (pthread_t brief; !stopping;) {
    if (pthread_create(&brief, NULL, end_at_once, NULL) == 0) pthread_join(brief, NULL);
  }
  return NULL;
}

static void start(void *(*run)(void *), size_t stack_bytes) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes);
  stopping = false;
  if (pthread_create(&threads[thread_count++], &attributes, run, NULL) != 0) abort();
}

NATIVE(void, startOddStacks) {
  start(on_small_stack, (size_t)PTHREAD_STACK_MIN);
  start(on_coroutine, 1 << 20);
}

NATIVE(void, startLockers, jstring path) {
  (*env)->GetStringUTFRegion(env, path, 0, (*env)->GetStringLength(env, path), library);
  start(in_malloc, 1 << 20);
  start(in_dlopen, 1 << 20);
  start(in_pthread_create, 1 << 20);
}

enum { NAPPER_STACK = 128 << 10, ABOVE_NAPPER = 256 << 10 };
static char *napper_stack;

// The two have one shape, so the thread sleeps at one sp and pc under both.
__attribute__((noipa)) static int short_nap(void) { return usleep(3000) + 1; }
__attribute__((noipa)) static int long_nap(void) { return usleep(9000) + 1; }

static void *nap_in_turns(UNUSED void *argument) {
  prctl(PR_SET_NAME, "napper");
  while (!stopping) {
    short_nap();
    long_nap();
  }
  return NULL;
}

NATIVE(void, startNapper) {
  napper_stack =
      mmap(NULL, NAPPER_STACK + ABOVE_NAPPER, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise(napper_stack, NAPPER_STACK + ABOVE_NAPPER, MADV_NOHUGEPAGE);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, napper_stack, NAPPER_STACK);
  stopping = false;
  if (pthread_create(&threads[thread_count++], &attributes, nap_in_turns, NULL) != 0) abort();
}

NATIVE(jint, pagesTouchedAboveNapper) {
  unsigned char resident[ABOVE_NAPPER / 4096] = {0};
  if (mincore(napper_stack + NAPPER_STACK, ABOVE_NAPPER, resident) != 0) abort();
  int count = 0;
  for (size_t page = 0; page < sizeof resident; page++) count += resident[page] & 1;
  return count;
}

NATIVE(void, stopThreads) {
  stopping = true;
  while (thread_count > 0) pthread_join(threads[--thread_count], NULL);
}

static void *visit_twice(void *argument) {
  JavaVM *vm = argument;
  for (int visit = 1; visit <= 2; visit++) {
    JavaVMAttachArgs as = {JNI_VERSION_1_8, visit == 1 ? "first-visit" : "second-visit", NULL};
    void *env;
    (*vm)->AttachCurrentThread(vm, &env, &as);
    for (struct timespec used = {0}; used.tv_sec == 0 && used.tv_nsec < visit * 50000000;) {
      clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    }
    (*vm)->DetachCurrentThread(vm);
  }
  return NULL;
}

NATIVE(void, attachTwice) {
  JavaVM *vm;
  pthread_t visitor;
  (*env)->GetJavaVM(env, &vm);
  if (pthread_create(&visitor, NULL, visit_twice, vm) == 0) pthread_join(visitor, NULL);
}

static atomic_bool stays_in_handler, is_in_handler;
static char *alternate_top;
static long frame_bytes;

static void measure_frame(UNUSED int number) {
  frame_bytes = alternate_top - (char *)__builtin_frame_address(0);
}

static void spin_in_handler(UNUSED int number) {
  for (is_in_handler = true; stays_in_handler;) {
  }
  is_in_handler = false;
}

// The page below the stack faults.
static void raise_on_alternate_stack(size_t bytes) {
  size_t page = (size_t)getpagesize();
  char *memory = mmap(NULL, page + bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(memory, page, PROT_NONE);
  alternate_top = memory + page + bytes;
  stack_t stack = {.ss_sp = memory + page, .ss_size = bytes};
  if (sigaltstack(&stack, NULL) != 0) abort();
  raise(SIGUSR1);
  stack.ss_flags = SS_DISABLE;
  sigaltstack(&stack, NULL);
  munmap(memory, page + bytes);
}

NATIVE(void, installCrampedHandler) {
  struct sigaction action = {.sa_handler = measure_frame, .sa_flags = SA_ONSTACK};
  sigaction(SIGUSR1, &action, NULL);
  raise_on_alternate_stack(1 << 16);
  action.sa_handler = spin_in_handler;
  sigaction(SIGUSR1, &action, NULL);
}

NATIVE(void, enterCrampedHandler) {
  stays_in_handler = true;
  raise_on_alternate_stack((size_t)frame_bytes + 2048);
}

NATIVE(jboolean, isInCrampedHandler) { return is_in_handler; }

NATIVE(void, leaveCrampedHandler) { stays_in_handler = false; }

NATIVE(jboolean, crampedHandlerBlocks, jint number) {
  struct sigaction action;
  sigaction(SIGUSR1, NULL, &action);
  return sigismember(&action.sa_mask, number);
}

// No signal cuts this call short.
NATIVE(void, populate) {
  size_t bytes = (size_t)256 << 20;
  prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
  munmap(mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0), bytes);
}
