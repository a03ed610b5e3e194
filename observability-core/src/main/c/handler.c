// The signal and its handler. The handler takes no lock, allocates nothing and never waits.
#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "probe.h"

// A signal's value: our mark, the channel, the low bits of the slot's serial, the slot.
enum { MARK = 0x57ac, MARK_SHIFT = 48, CHANNEL_SHIFT = 40, SERIAL_SHIFT = 16 };
enum { SERIAL_MASK = 0xffffff, SLOT_MASK = MAX_THREADS - 1 };

_Atomic int probe_signal;
static _Atomic int64_t handler_calls, handler_time;

void *signal_value(const struct slot *slot, int channel) {
  return (void *)((uintptr_t)MARK << MARK_SHIFT | (uintptr_t)channel << CHANNEL_SHIFT |
                  (uintptr_t)(slot->serial & SERIAL_MASK) << SERIAL_SHIFT | (uintptr_t)(slot - slots));
}

// Weight that gets no stack now stays owed, so that totals stay true under pressure.
static void pay(struct slot *slot, int channel, const ucontext_t *context) {
  int64_t weight = atomic_exchange(&slot->owed[channel], 0);
  if (weight > 0 && !write_own_stack(slot, channel, weight, context)) slot->owed[channel] += weight;
}

// A new thread's first tick stands for a whole tick of CPU time, however little the thread has had:
// see first_expiry. That matters where an interval is shorter than a tick.
static int64_t intervals_due(struct slot *slot, int channel, int overrun) {
  int64_t due = 1 + overrun;
  if ((slot->unticked & channel_bit(channel)) != 0) {
    slot->unticked &= ~channel_bit(channel);
    int64_t interval = channels[channel].interval;
    int64_t in_a_tick = (kernel_tick() + (int64_t)(slot->serial * 2654435761u) % interval) / interval;
    if (due < in_a_tick) due = in_a_tick;
  }
  due = brief_adjust(slot, channel, due);
  slot->sampled[channel] += due;
  return due;
}

static void on_timer(struct slot *slot, int channel, int overrun, const ucontext_t *context) {
  if (channel >= CHANNEL_COUNT || channels[channel].kind != CHANNEL_CPU || !ring_enter(channel)) {
    return;
  }
  int64_t due = intervals_due(slot, channel, overrun);
  int pressure = ring_pressure(channel);
  _Atomic int64_t *skipped = &channels[channel].skipped;
  // Each step of pressure quarters the rate. The threads skip from one common count, which picks
  // each in proportion to its CPU time: on its own, one that does little would never be sampled.
  if (pressure == 0 || pressure >= MAX_PRESSURE) {
    slot->owed[channel] += due;
    if (pressure == 0) pay(slot, channel, context);
  } else if ((*skipped += due) >= 1 << 2 * pressure) {
    slot->owed[channel] += atomic_exchange(skipped, 0);
    pay(slot, channel, context);
  }
  ring_leave(channel);
}

static void on_request(struct slot *slot, const ucontext_t *context) {
  slot->requested = false;
  for (int channel = 0; channel < CHANNEL_COUNT; channel++) {
    int kind = channels[channel].kind;
    if ((kind == CHANNEL_SNAPSHOT || kind == CHANNEL_WALL) && ring_enter(channel)) {
      watches_look(slot, channel);
      pay(slot, channel, context);
      ring_leave(channel);
    }
  }
}

static void on_signal(int number, siginfo_t *info, void *context) {
  (void)number;
  uintptr_t value = (uintptr_t)info->si_value.sival_ptr;
  if ((info->si_code != SI_TIMER && info->si_code != SI_QUEUE) || value >> MARK_SHIFT != MARK) {
    return;
  }
  struct slot *slot = &slots[value & SLOT_MASK];
  if ((slot->serial & SERIAL_MASK) != (value >> SERIAL_SHIFT & SERIAL_MASK)) return;
  int channel = value >> CHANNEL_SHIFT & 0xff;
  int saved_errno = errno;
  int64_t start = monotonic_time();
  if (channel == REQUEST_CHANNEL) {
    on_request(slot, context);
  } else {
    on_timer(slot, channel, info->si_overrun, context);
  }
  handler_time += monotonic_time() - start;
  handler_calls++;
  errno = saved_errno;
}

bool handler_intact(void) {
  struct sigaction current;
  return probe_signal != 0 && sigaction(probe_signal, NULL, &current) == 0 &&
         current.sa_sigaction == on_signal;
}

// Real-time signals pile up on a thread that blocks them, so only one is ever outstanding.
bool request_stack(struct slot *slot, int64_t cpu_time) {
  if (slot->in_handler || !handler_intact()) return false;
  bool tid_reused = cpu_time < slot->requested_at_cpu;
  if (atomic_exchange(&slot->requested, true) && !tid_reused) return true;
  slot->requested_at_cpu = cpu_time;
  siginfo_t info = {.si_signo = probe_signal, .si_code = SI_QUEUE};
  info.si_value.sival_ptr = signal_value(slot, REQUEST_CHANNEL);
  bool sent = syscall(SYS_rt_tgsigqueueinfo, getpid(), slot->tid, info.si_signo, &info) == 0;
  slot->refused = !sent && errno == EAGAIN;
  if (sent) return true;
  if (slot->refused) met_at[SIGNAL_REFUSED] = monotonic_time();
  slot->requested = false;
  return false;
}

// Takes a real-time signal that nobody handles or blocks, away from both ends of the range, which
// libraries and the JDK count from. The handler stays for good: a signal may always come late.
bool handler_install(void) {
  if (handler_intact()) return true;
  struct sigaction ours = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
  sigfillset(&ours.sa_mask);
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, NULL, &blocked);
  for (int number = SIGRTMAX - 7; number >= SIGRTMIN + 4; number--) {
    struct sigaction current;
    if (!sigismember(&blocked, number) && sigaction(number, NULL, &current) == 0 &&
        current.sa_handler == SIG_DFL && sigaction(number, &ours, NULL) == 0) {
      probe_signal = number;
      for (int i = 0; i < slot_count; i++) slots[i].requested = false;
      return true;
    }
  }
  return false;
}

void handler_unblock(void) {
  sigset_t ours;
  sigemptyset(&ours);
  sigaddset(&ours, probe_signal);
  pthread_sigmask(SIG_UNBLOCK, &ours, NULL);
}

int64_t sw_handler_calls(void) { return handler_calls; }

int64_t sw_handler_time(void) { return handler_time; }
