// The JVM's side of the kernel's counters. The engine opens them and reads their samples, and each
// sample signals its thread, which then copies its stack as for any other event.
//
// The signals are not real-time ones. Those would pile up during a long system call, and when their
// queue is full the kernel sends SIGIO instead, which ends the process.
#include <errno.h>
#include <signal.h>
#include <sys/resource.h>

#include "../probe.h"

enum { TRAP_BY_COUNTER = 6 };

// The weights of the records. The engine gives them their true ones.
enum { UNWEIGHED = 0, UNWEIGHED_AFTER_A_SKIP = -1 };

static void copy_for(struct slot *slot, int channel, const ucontext_t *context) {
  if (!slot_wanted(slot, channel) || !ring_enter(channel)) return;
  uint64_t bit = channel_bit(channel);
  int64_t weight = (slot->skipped & bit) != 0 ? UNWEIGHED_AFTER_A_SKIP : UNWEIGHED;
  if (ring_pressure(channel) == 0 && write_own_stack(slot, channel, weight, context)) {
    slot->skipped &= ~bit;
  } else {
    slot->skipped |= bit;
  }
  ring_leave(channel);
}

static void on_counter(int number, siginfo_t *info, void *context) {
  int saved_errno = errno;
  if (number == SIGTRAP && info->si_code != TRAP_BY_COUNTER) {
    // It had no handler before ours, so it ends the process, as it would have.
    sigaction(SIGTRAP, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    (void)raise(SIGTRAP);
  } else {
    struct slot *slot = threads_own();
    for (uint64_t left = slot == NULL ? 0 : slot->counted; left != 0; left &= left - 1) {
      copy_for(slot, __builtin_ctzll(left), context);
    }
  }
  errno = saved_errno;
}

// The handler stays for good: a signal may always come late.
static bool take(int number) {
  struct sigaction ours = {.sa_sigaction = on_counter, .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
  sigfillset(&ours.sa_mask);
  struct sigaction current;
  if (sigaction(number, NULL, &current) != 0) return false;
  if (current.sa_sigaction == on_counter) return true;
  if (current.sa_handler != SIG_DFL || sigaction(number, &ours, NULL) != 0) return false;
  counter_signals |= (uint64_t)1 << (number - 1);
  sw_guard_handlers();
  return true;
}

int sw_counter_signal(bool trap) {
  if (trap) return take(SIGTRAP) ? SIGTRAP : 0;
  return take(SIGURG) ? SIGURG : take(SIGSTKFLT) ? SIGSTKFLT : 0;
}

int sw_counter_select(int index, int serial, int channel, bool counted) {
  struct slot *slot = &slots[index];
  pthread_mutex_lock(&sweep_lock);
  bool done = slot->serial == (uint32_t)serial &&
              !(counted && (slot->in_handler || masks_block_a_counter(slot->tid)));
  if (done && counted) {
    slot->counted |= channel_bit(channel);
    // The counter takes the place of its CPU timer.
    threads_time(slot, channel, false);
    slot->timed_from[channel] = slot->sampled[channel] = 0;
  } else if (done) {
    slot->counted &= ~channel_bit(channel);
    if (channels[channel].kind == CHANNEL_CPU) threads_time(slot, channel, true);
  }
  pthread_mutex_unlock(&sweep_lock);
  return done;
}

int sw_channel_threads(int channel, int which, int64_t *into, int capacity) {
  int count = 0;
  pthread_mutex_lock(&sweep_lock);
  for (int i = 0; i < slot_count; i++) {
    const struct slot *slot = &slots[i];
    if (slot_wanted(slot, channel) && (which != UNANSWERED_THREADS || slot->requested) &&
        count++ < capacity) {
      *into++ = i;
      *into++ = slot->serial;
      *into++ = slot->tid;
      *into++ = which == THREADS_WITH_TIMES ? thread_cpu_time(slot->tid) : 0;
    }
  }
  pthread_mutex_unlock(&sweep_lock);
  return count;
}

void sw_process_usage(struct usage *usage) {
  struct rusage own = {0};
  getrusage(RUSAGE_SELF, &own);
  *usage = (struct usage){own.ru_stime.tv_sec * SECOND + own.ru_stime.tv_usec * 1000,
                          own.ru_minflt + own.ru_majflt, own.ru_nvcsw + own.ru_nivcsw};
}
