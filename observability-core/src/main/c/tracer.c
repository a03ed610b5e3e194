// Reads another process. A thread is stopped, copied and let go by a helper process, so nothing that
// happens to our own can prolong its stop, not even SIGSTOP. Nothing here knows the processor.
#include <elf.h>
#include <errno.h>
#include <linux/futex.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "probe.h"

OLDEST(pthread_detach);
BIND(pthread_timedjoin_np, OLDEST_GLIBC_OF_DLADDR1);  // The two came with one release.

enum { MAX_WORDS = 32, SET_WORDS = 64, HELPER_STACK_BYTES = 32 << 10, NO_HELPER = -1 };

struct stack_range {
  uint64_t low, top;  // of the thread's own stack; both 0 if it is not known
  uint64_t red_zone;
  uint64_t limit;
  uint64_t unknown_bytes;  // how much to copy if sp lies elsewhere
};

// Tracer.java has these offsets.
struct trace {
  struct stack_range range;
  uint64_t sp_index;  // in the kernel's register set
  uint64_t word_count;
  uint64_t addresses[MAX_WORDS];
  // The results.
  uint64_t words[MAX_WORDS];
  uint64_t registers[SET_WORDS];
  uint64_t stack_start, stack_length;
  uint8_t stack[];
};
_Static_assert(offsetof(struct trace, addresses) == 56, "Tracer.java has these offsets");
_Static_assert(offsetof(struct trace, stack) == 1096, "Tracer.java has these offsets");

enum stage { WAITING, COPYING, ABANDONED };

struct job {
  pid_t tid;
  struct trace *trace;
  _Atomic int stage;
  int error;
};

// Returns how many bytes it could read, or minus errno.
EXPORT int sw_process_read(int pid, void *into, uintptr_t address, int length) {
  struct iovec local = {into, (size_t)length}, remote = {(void *)address, (size_t)length};
  ssize_t count = process_vm_readv(pid, &local, 1, &remote, 1, 0);
  return count < 0 ? -errno : (int)count;
}

// Copies the words and the stack of a thread that stands still.
EXPORT void sw_process_copy(int tid, struct trace *trace, uintptr_t sp) {
  struct iovec local = {trace->words, 8 * trace->word_count}, remote[MAX_WORDS];
  for (size_t i = 0; i < trace->word_count; i++) {
    remote[i] = (struct iovec){(void *)trace->addresses[i], 8};
    trace->words[i] = 0;
  }
  process_vm_readv(tid, &local, 1, remote, trace->word_count, 0);

  const struct stack_range *range = &trace->range;
  uintptr_t start = sp & ~(uintptr_t)7;
  size_t length = start >= range->low && start < range->top ? range->top - start : range->unknown_bytes;
  if (length > range->limit) length = range->limit;
  // The red zone may reach into a guard page.
  size_t below = range->red_zone;
  int count = sw_process_read(tid, trace->stack, start - below, (int)(below + length));
  if (count < 0) count = sw_process_read(tid, trace->stack, start - (below = 0), (int)length);
  trace->stack_start = start - below;
  trace->stack_length = count < 0 ? 0 : (uint64_t)count;
}

// Returns what the thread has stopped with: a signal, and above it an event. -1 if it has ended.
// WNOWAIT leaves a signal with the thread, so that it is delivered even if we are killed now.
// The C library's waits would write to the cancellation state, which a helper shares with its parent.
static int await_stop(pid_t tid) {
  siginfo_t info = {0};
  while (syscall(SYS_waitid, P_PID, tid, &info, WSTOPPED | WEXITED | WNOWAIT | __WALL, NULL) != 0) {
    if (errno == EINTR) continue;
    // Before Linux 4.7 only waitpid knows __WALL.
    int status = 0;
    bool waited = errno == EINVAL && syscall(SYS_wait4, tid, &status, __WALL, NULL) == tid;
    return waited && WIFSTOPPED(status) ? status >> 8 : -1;
  }
  return info.si_code == CLD_TRAPPED ? info.si_status : -1;
}

static int copy_stopped(pid_t tid, struct trace *trace) {
  struct iovec set = {trace->registers, sizeof trace->registers};
  if (ptrace(PTRACE_GETREGSET, tid, (void *)NT_PRSTATUS, &set) != 0) return errno;
  sw_process_copy(tid, trace, trace->registers[trace->sp_index]);
  return 0;
}

// Returns false if the caller has abandoned the job meanwhile.
static bool stop_and_copy(struct job *job) {
  pid_t tid = job->tid;
  int error = 0, stop = -1;
  if (ptrace(PTRACE_SEIZE, tid, NULL, NULL) != 0 || ptrace(PTRACE_INTERRUPT, tid, NULL, NULL) != 0) {
    error = errno;
  } else if ((stop = await_stop(tid)) < 0) {
    error = ESRCH;
  }
  bool wanted = atomic_exchange(&job->stage, COPYING) == WAITING;
  if (stop >= 0) {
    if (wanted) error = copy_stopped(tid, job->trace);
    // A stop with no event is for a signal, which is passed on. A stopped process stays stopped.
    ptrace(PTRACE_DETACH, tid, NULL, (void *)(uintptr_t)(stop >> 8 == 0 ? stop : 0));
  }
  job->error = error;
  return wanted;
}

// It shares our memory and the caller's errno, so it makes nothing but system calls.
static int run_helper(void *argument) {
  struct job *job = argument;
  // Out of our process group, a signal to the whole job no longer reaches it.
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_SET_NAME, "stackweave-hold");
  stop_and_copy(job);
  // Yama lets a process trace its own descendants, and they are not the helper's.
  char byte;
  if (job->error == EPERM && sw_process_read(job->tid, &byte, 0, 1) == -EPERM) job->error = NO_HELPER;
  return 0;
}

static int trace_by_helper(pid_t tid, struct trace *trace, int patience_seconds) {
  struct job job = {tid, trace, WAITING, ETIMEDOUT};
  _Alignas(16) char stack[HELPER_STACK_BYTES];
  pid_t running = 1;  // The kernel clears it when the helper ends.
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  // With no signal at its end, it stays hidden from whoever waits for ordinary children.
  int flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_CHILD_CLEARTID;
  pid_t helper = clone(run_helper, stack + sizeof stack, flags, &job, NULL, NULL, &running);
  if (helper > 0) {
    struct timespec patience = {patience_seconds, 0};
    syscall(SYS_futex, &running, FUTEX_WAIT, 1, &patience, NULL, 0);
    // The kernel lets go of a thread whose tracer has ended, even one that has yet to stop.
    if (__atomic_load_n(&running, __ATOMIC_ACQUIRE) != 0) kill(helper, SIGKILL);
    while (syscall(SYS_wait4, helper, NULL, __WALL, NULL) < 0 && errno == EINTR) continue;
  }
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return helper > 0 ? job.error : NO_HELPER;
}

// Only a stopped thread can be let go. If the stop is slow to come, the caller moves on, and this
// thread stays to let go at once when it does come. The job is then its to free.
static void *run_thread(void *job) {
  if (!stop_and_copy(job)) free(job);
  return NULL;
}

static int trace_by_thread(pid_t tid, struct trace *trace, int patience_seconds) {
  struct job *job = malloc(sizeof *job);
  if (job == NULL) return ENOMEM;
  *job = (struct job){tid, trace, WAITING, 0};
  pthread_t tracer;
  int error = pthread_create(&tracer, NULL, run_thread, job);
  if (error == 0) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += patience_seconds;
    if (pthread_timedjoin_np(tracer, NULL, &deadline) != 0) {
      if (atomic_exchange(&job->stage, ABANDONED) == WAITING) {
        pthread_detach(tracer);
        return ETIMEDOUT;
      }
      pthread_join(tracer, NULL);
    }
    error = job->error;
  }
  free(job);
  return error;
}

// Stops a thread, copies its registers, words and stack, and lets it go. Returns 0 or an errno.
EXPORT int sw_process_trace(int tid, struct trace *trace, int patience_seconds) {
  int error = trace_by_helper(tid, trace, patience_seconds);
  return error == NO_HELPER ? trace_by_thread(tid, trace, patience_seconds) : error;
}
