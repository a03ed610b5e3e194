// Reads words at the instant at which a running thread's stack is taken. A dump uses that to prove
// that the thread held a lock there: a moment earlier or later, a busy lock has another owner.
#include "probe.h"

enum { MAX_WATCHES = 128 };

// The channel's client sets and ends them. The thread's handler only looks.
struct watch {
  _Atomic uint32_t serial;  // the thread's, or 0 while it is free; written last
  _Atomic int seen;
  _Atomic uint64_t address, size, value;
};

enum seen { SAME = 1, OTHER = 2 };

static struct watch watches[CHANNEL_COUNT][MAX_WATCHES];
static _Atomic int watch_counts[CHANNEL_COUNT];  // none from here on is in use

int sw_watch_word(int channel, int serial, const uint64_t word[3]) {
  for (int i = 0; i < MAX_WATCHES; i++) {
    struct watch *watch = &watches[channel][i];
    if (watch->serial == 0) {
      watch->address = word[0];
      watch->size = word[1] == 4 ? 4 : 8;
      watch->value = word[2];
      watch->seen = 0;
      watch->serial = (uint32_t)serial;
      if (watch_counts[channel] <= i) watch_counts[channel] = i + 1;
      return i;
    }
  }
  return -1;
}

int sw_watch_end(int channel, int number) {
  if (number < 0 || number >= MAX_WATCHES) return false;
  struct watch *watch = &watches[channel][number];
  return atomic_exchange(&watch->serial, 0) != 0 && watch->seen == SAME;
}

void watches_look(const struct slot *slot, int channel) {
  for (int i = 0; i < watch_counts[channel]; i++) {
    struct watch *watch = &watches[channel][i];
    if (watch->serial == slot->serial) {
      watch->seen |= read_word(watch->address, watch->size) == watch->value ? SAME : OTHER;
    }
  }
}

void watches_clear(int channel) {
  for (int i = atomic_exchange(&watch_counts[channel], 0); i > 0; i--) watches[channel][i - 1].serial = 0;
}
