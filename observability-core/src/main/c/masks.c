// Which signals the application's threads and handlers block.
//
// A handler that runs on an alternate stack may have no room there for our signal's frame, and the
// kernel would then end the process. So while the probe is active, each such handler has our signal
// in its mask. A thread that was in one already is known by the signals that it blocks.
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "probe.h"

enum { FIRST_REAL_TIME_SIGNAL = 32, LAST_SIGNAL = 64, STATUS_BYTES = 4096 };

_Atomic uint64_t counter_signals;

// The system call is used directly: libjsig and the sanitizers interpose libc's function.
struct kernel_action {
  void *handler;
  unsigned long flags;
  void *restorer;
  uint64_t mask;
};

// What each guarded handler blocked by itself, its own signal too; 0 for the others.
static _Atomic uint64_t blocked_inside[LAST_SIGNAL + 1];
static _Atomic uint64_t added[LAST_SIGNAL + 1];
static _Atomic uint64_t telltales;  // the guarded signals that are not blocked everywhere

static uint64_t bit_of(int signal) { return (uint64_t)1 << (signal - 1); }

static bool exchange(int signal, const struct kernel_action *next, struct kernel_action *last) {
  return syscall(SYS_rt_sigaction, signal, next, last, sizeof last->mask) == 0;
}

static void set_mask(int signal, struct kernel_action seen, uint64_t mask) {
  struct kernel_action next = seen, last;
  next.mask = mask;
  // If the application has just installed another handler, that one stands.
  if (exchange(signal, &next, &last) && memcmp(&last, &seen, sizeof last) != 0) {
    exchange(signal, &last, NULL);
  }
}

// False if the kernel does not tell.
static bool read_blocked(pid_t tid, uint64_t *blocked) {
  static const char label[] = "\nSigBlk:\t";
  char text[STATUS_BYTES];
  char *line = read_task_file(tid, "status", text, sizeof text) ? strstr(text, label) : NULL;
  if (line == NULL) return false;
  const char *number = memcpy(line + strlen(label) - 2, "0x", 2);
  *blocked = parse_number(&number);
  return true;
}

bool answer_is_coming(const struct slot *slot) {
  uint64_t blocked;
  return slot->requested && read_blocked(slot->tid, &blocked) && (blocked & bit_of(probe_signal)) == 0;
}

bool masks_block_ours(pid_t tid) {
  uint64_t blocked;
  return read_blocked(tid, &blocked) && (blocked & bit_of(probe_signal)) != 0;
}

bool masks_block_a_counter(pid_t tid) {
  uint64_t blocked;
  return read_blocked(tid, &blocked) && (blocked & (bit_of(probe_signal) | counter_signals)) != 0;
}

bool masks_guard_handlers(void) {
  uint64_t ours = bit_of(probe_signal) | counter_signals, found = 0, blocked_here = 0;
  for (int signal = 1; signal <= LAST_SIGNAL; signal++) {
    struct kernel_action action;
    if (exchange(signal, NULL, &action) && (action.flags & SA_ONSTACK) != 0 &&
        action.handler != (void *)SIG_DFL && action.handler != (void *)SIG_IGN &&
        (ours & ~action.mask) != 0) {
      set_mask(signal, action, action.mask | ours);
      added[signal] |= ours & ~action.mask;
      blocked_inside[signal] = (action.mask | bit_of(signal)) & ~added[signal];
      found |= bit_of(signal);
    }
  }
  // A signal that this thread blocks is most likely blocked in all, and then tells nothing.
  if (found != 0) syscall(SYS_rt_sigprocmask, SIG_BLOCK, NULL, &blocked_here, sizeof blocked_here);
  // Every process has libc's own, which return at once. For them no thread's status is worth reading.
  uint64_t of_libc = bit_of(SIGRTMIN) - bit_of(FIRST_REAL_TIME_SIGNAL);
  telltales |= found & ~blocked_here & ~of_libc;
  return found != 0;
}

void masks_release_handlers(void) {
  telltales = 0;
  for (int signal = 1; signal <= LAST_SIGNAL; signal++) {
    struct kernel_action action;
    uint64_t ours = atomic_exchange(&added[signal], 0);
    if (ours != 0 && exchange(signal, NULL, &action) &&
        ((action.mask | bit_of(signal)) & ~ours) == blocked_inside[signal]) {
      set_mask(signal, action, action.mask & ~ours);
    }
  }
}

// Not inlined, so that the status file's room on the stack is taken only where it is needed.
__attribute__((noinline)) static bool blocks_as_a_handler(pid_t tid) {
  uint64_t blocked;
  if (!read_blocked(tid, &blocked) || (blocked & bit_of(probe_signal)) != 0) return false;
  // Only the probe's own threads, and those that they start, block all but our signal.
  uint64_t real_time = ~(bit_of(SIGRTMIN) - 1);
  if ((real_time & ~blocked) == bit_of(probe_signal)) return false;
  for (uint64_t left = telltales; left != 0; left &= left - 1) {
    uint64_t inside = blocked_inside[__builtin_ctzll(left) + 1];
    if ((blocked & inside) == inside) return true;
  }
  return false;
}

bool masks_show_a_handler(pid_t tid) { return telltales != 0 && blocks_as_a_handler(tid); }
