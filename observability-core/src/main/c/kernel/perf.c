// The engine's side of the kernel's counters: opens one for a thread of any process. PerfRing.java
// documents the calls.
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "../probe.h"

struct request {
  int64_t type, config, period, counts_kernel, wants_frames, signal;
};

// Older headers have no names for remove_on_exec and sigtrap.
enum { FLAGS_WORD = 5, TRAP_FLAGS_SHIFT = 36, RING_BYTES = 32 * 1024 };

static size_t mapped_bytes(size_t page) { return page + (page > RING_BYTES ? page : RING_BYTES); }

static int open_disabled(const struct request *request, pid_t tid) {
  union {
    struct perf_event_attr named;
    uint64_t words[FLAGS_WORD + 1];
  } attributes = {{
      .type = (uint32_t)request->type,
      .size = sizeof attributes.named,
      .config = (uint64_t)request->config,
      .sample_period = (uint64_t)request->period,
      .sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER,
      .sample_regs_user = 1ULL << PERF_REGISTER_SP | 1ULL << PERF_REGISTER_PC,
      .disabled = 1,
      .exclude_kernel = request->counts_kernel == 0,
      .exclude_hv = 1,
      .exclude_callchain_kernel = request->wants_frames == 0,
      .exclude_callchain_user = 1,
      .use_clockid = 1,
      .clockid = CLOCK_MONOTONIC,
  }};
  if (request->signal == SIGTRAP) attributes.words[FLAGS_WORD] |= 3ULL << TRAP_FLAGS_SHIFT;
  return (int)syscall(SYS_perf_event_open, &attributes, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

static bool direct_signal(int counter, pid_t tid, int signal) {
  return signal == SIGTRAP ||
         (fcntl(counter, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, tid}) == 0 &&
          fcntl(counter, F_SETSIG, signal) == 0 && fcntl(counter, F_SETFL, O_ASYNC) == 0);
}

EXPORT int sw_perf_try(const struct request *request, int tid) {
  int counter = open_disabled(request, tid);
  if (counter < 0) return errno;
  close(counter);
  return 0;
}

EXPORT void sw_perf_close(void *ring) { munmap(ring, mapped_bytes((size_t)getpagesize())); }

// The mapping keeps the counter alive, so no descriptor stays open.
EXPORT int64_t sw_perf_open(const struct request *request, int pid, int tid) {
  int counter = open_disabled(request, tid);
  if (counter < 0) return -errno;
  void *ring =
      mmap(NULL, mapped_bytes((size_t)getpagesize()), PROT_READ | PROT_WRITE, MAP_SHARED, counter, 0);
  int64_t result = ring == MAP_FAILED ? -ENOMEM : (int64_t)ring;
  // The thread's id may have gone to another process, which must get no signal.
  if (ring != MAP_FAILED &&
      !(direct_signal(counter, tid, (int)request->signal) && syscall(SYS_tgkill, pid, tid, 0) == 0 &&
        ioctl(counter, PERF_EVENT_IOC_ENABLE, 0) == 0)) {
    result = -errno;
    sw_perf_close(ring);
  }
  close(counter);
  return result;
}

static int call_in_vain(void *unused) {
  (void)unused;
  // A limit of 1 also keeps a core from a program that collects them.
  syscall(SYS_prlimit64, 0, RLIMIT_CORE, &(struct rlimit){1, 1}, NULL);
  syscall(SYS_perf_event_open, NULL, 0, -1, -1, 0);
  return 0;
}

// A seccomp filter may answer a call by ending the process, as systemd's do. So a child calls first.
EXPORT int sw_perf_is_fatal(int may_share_memory) {
  if (prctl(PR_GET_SECCOMP) <= 0) return false;
  _Alignas(16) char stack[16 * 1024];
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  int status = 0;
  pid_t child =
      clone(call_in_vain, stack + sizeof stack, may_share_memory ? CLONE_VM | CLONE_VFORK : 0, NULL);
  bool survived = child > 0 && waitpid(child, &status, __WCLONE) == child && WIFEXITED(status);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return !survived;
}
