// Gives a CPU profile the time of threads that no timer's signal reaches: they block it, are in a
// handler of their own, or got no timer. Their clocks tell the time, and their anchors the Java frames.
#include "probe.h"

// A thread that has a timer is checked this often. Its clock keeps the time until then.
static const int64_t CHECK_PERIOD = SECOND;

// A timer that works is never further behind than this many intervals and ticks.
enum { LEEWAY = 2 };

static int64_t unsampled(const struct slot *slot, int channel) {
  int64_t from = slot->timed_from[channel], now = from == 0 ? -1 : thread_cpu_time(slot->tid);
  if (now < 0) return 0;
  return (now - from) / channels[channel].interval - slot->sampled[channel] - slot->withheld[channel];
}

static void charge(struct slot *slot, int channel, bool last) {
  int64_t due = unsampled(slot, channel), interval = channels[channel].interval;
  if (due <= 0) return;
  if (slot->timers[channel] != 0) {
    if ((due - LEEWAY) * interval < LEEWAY * kernel_tick() || !masks_block_ours(slot->tid)) return;
    // Once the signal got through, its timer would put all this time under the stack of that moment.
    threads_time(slot, channel, false);
  }
  // Where it sleeps is not where it used the time.
  bool running = runs(slot->tid);
  if (!running && !last) return;
  slot->sampled[channel] += due;
  slot->owed[channel] += due;
  if (running) {
    sample_silent(slot, channel);
  } else {
    write_silent(slot, channel);
  }
  if (!last && !masks_block_ours(slot->tid)) threads_time(slot, channel, true);
}

static void charge_threads(int channel, bool all, bool last) {
  for (int i = 0; channels[channel].kind == CHANNEL_CPU && i < slot_count; i++) {
    struct slot *slot = &slots[i];
    if (slot_wanted(slot, channel) && (all || slot->timers[channel] == 0)) charge(slot, channel, last);
  }
}

void silent_poll(void) {
  static int64_t checked_at;
  bool all = monotonic_time() - checked_at > CHECK_PERIOD;
  if (all) checked_at = monotonic_time();
  for (int channel = 0; channel < CHANNEL_COUNT; channel++) charge_threads(channel, all, false);
}

void silent_flush(int channel) { charge_threads(channel, true, true); }
