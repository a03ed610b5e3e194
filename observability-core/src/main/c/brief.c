// Gives threads that live only a few of the kernel's ticks their true share of a CPU profile.
//
// On a busy machine a new thread tends to get its core just after a tick, so fewer ticks find it than
// its time deserves. What it has used is known when it ends. The difference is carried over to the
// next thread of about the same length that did get a sample, and is added to that one's last stack.
//
// Threads that start at a fixed rate can fall into step with the ticks, and be found by every one.
// What was counted cannot be taken back, so the first sample of the next new threads is withheld. One
// that turns out not to be brief gets it back.
#include "probe.h"

// The first class lives under half a tick, and each of the others twice as long as the one before.
enum { CLASSES = 5 };

// In nanoseconds. It is negative after luck with the ticks.
static _Atomic int64_t unsampled[CHANNEL_COUNT][CLASSES];

// Luck may put a class so many samples ahead.
enum { LEEWAY = 4 };

// How many first samples to skip for a class that is further ahead. Only the end of one of its threads
// adds to this, so other threads stop paying for it soon after the last.
static _Atomic int to_skip[CHANNEL_COUNT][CLASSES];
enum { MOST_TO_SKIP = 16 };

static void settle(struct slot *slot, int channel, int class, int64_t used) {
  _Atomic int64_t *balance = &unsampled[channel][class];
  // Its time goes into the balance, whatever was withheld of it.
  slot->withheld[channel] = 0;
  int64_t interval = channels[channel].interval, sampled = slot->sampled[channel];
  int64_t due = (*balance += used - sampled * interval) / interval;
  if (sampled > 0 && due > 0 && write_weight(RECORD_REPEAT, slot, channel, due)) {
    *balance -= due * interval;
  }
  int64_t one_sample = interval > kernel_tick() ? interval : kernel_tick();
  if (*balance >= -LEEWAY * one_sample) {
    to_skip[channel][class] = 0;
  } else if (to_skip[channel][class] < MOST_TO_SKIP) {
    to_skip[channel][class]++;
  }
}

static int class_of(int64_t used) {
  int class = 0;
  for (int64_t longest = kernel_tick() / 2; used >= longest && class < CLASSES; longest *= 2) class ++;
  return class;
}

static bool skips_sample(const struct slot *slot, int channel) {
  if ((slot->born_in & channel_bit(channel)) == 0 || slot->sampled[channel] != 0) return false;
  for (int class = 0; class < CLASSES; class ++) {
    int left = to_skip[channel][class];
    if (left > 0 && atomic_compare_exchange_strong(&to_skip[channel][class], &left, left - 1)) return true;
  }
  return false;
}

int64_t brief_adjust(struct slot *slot, int channel, int64_t due) {
  if (skips_sample(slot, channel)) {
    slot->withheld[channel] += (int32_t)due;
    return 0;
  }
  if (slot->withheld[channel] == 0) return due;
  int64_t used = (slot->sampled[channel] + slot->withheld[channel]) * channels[channel].interval;
  return class_of(used) < CLASSES ? due : due + atomic_exchange(&slot->withheld[channel], 0);
}

void brief_thread_ends(struct slot *slot) {
  uint64_t born_in = atomic_exchange(&slot->born_in, 0) & ~slot->excluded;
  if (born_in == 0) return;
  int64_t used = thread_cpu_time(slot->tid) - slot->cpu_at_start;
  int class = class_of(used);
  for (; born_in != 0 && class < CLASSES; born_in &= born_in - 1) {
    int channel = __builtin_ctzll(born_in);
    if (channels[channel].kind == CHANNEL_CPU && ring_enter(channel)) {
      settle(slot, channel, class, used);
      ring_leave(channel);
    }
  }
}

int64_t brief_take_unsampled(int channel) {
  int64_t sum = 0;
  for (int class = 0; class < CLASSES; class ++) {
    sum += atomic_exchange(&unsampled[channel][class], 0);
    to_skip[channel][class] = 0;
  }
  return sum > 0 ? sum / channels[channel].interval : 0;
}
