// Samples allocations by bytes. A source offers each allocation with the chance 1 - e^(-size/interval);
// a sample weighs its size divided by its chance, so totals are unbiased for every size.
#include <errno.h>
#include <string.h>

#include "events.h"
#include "hooks.h"

pthread_mutex_t tap_lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic bool was_thinned[CHANNEL_COUNT];

int sw_take_thinned(int channel) { return atomic_exchange(&was_thinned[channel], false); }

// Uniform above 0 and up to 1, by SplitMix64.
static double uniform(void) {
  static _Atomic uint64_t state;
  uint64_t bits = (state += 0x9E3779B97F4A7C15ULL) ^ (uintptr_t)&state;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9ULL;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EBULL;
  return (double)(((bits ^ bits >> 31) >> 11) + 1) * 0x1p-53;
}

// The probe needs nothing but libc, so the two functions that libm has are series here.
int64_t tap_draw(int64_t mean) {
  double value = uniform(), halvings = 0;
  while (value < 0.7) value *= 2, halvings++;
  double z = (value - 1) / (value + 1), square = z * z;
  double logarithm = 2 * z * (1 + square * (1. / 3 + square * (1. / 5 + square / 7)));
  return 1 + (int64_t)((halvings * 0.6931471805599453 - logarithm) * (double)mean);
}

static double chance(size_t size, int64_t interval) {
  double ratio = (double)size / (double)interval;
  if (ratio > 32) return 1;
  ratio /= 1024;
  double result = ratio * (1 - ratio / 2 * (1 - ratio / 3));
  for (int doubling = 0; doubling < 10; doubling++) result *= 2 - result;
  return result;
}

void tap_choose_interval(struct tap *tap, int64_t interval) {
  for (uint64_t left = tap->users; left != 0; left &= left - 1) {
    int64_t wanted = channels[__builtin_ctzll(left)].interval;
    if (wanted < interval) interval = wanted;
  }
  tap->interval = interval;
}

bool tap_join(struct tap *tap, int channel, bool keeps, int64_t longest_interval) {
  if (keeps && tap->keeper != 0) return false;
  if (keeps) tap->keeper = channel + 1;
  was_thinned[channel] = false;
  tap->users |= channel_bit(channel);
  tap_choose_interval(tap, longest_interval);
  return true;
}

void tap_listen(struct tap *tap, int channel, bool listens) {
  if (listens) {
    tap->listeners |= channel_bit(channel);
  } else {
    tap->listeners &= ~channel_bit(channel);
  }
}

void tap_leave(struct tap *tap, int channel, int64_t longest_interval) {
  tap_listen(tap, channel, false);
  tap->users &= ~channel_bit(channel);
  if (tap->keeper == channel + 1) tap->keeper = 0;
  tap_choose_interval(tap, longest_interval);
}

// Returns 0 if this channel does without it. Each step of pressure on the ring makes its interval
// four times as long.
static int64_t weigh(int channel, const struct allocation *allocation) {
  size_t size = allocation->size;
  int64_t interval = channels[channel].interval;
  if (interval <= 0) return 0;
  int pressure = ring_pressure(channel);
  if (pressure > 0) was_thinned[channel] = true;
  if (allocation->interval == 0) {
    int64_t weight = (int64_t)1 << 2 * pressure;
    return uniform() * (double)weight <= 1 ? weight : 0;
  }
  double offered = chance(size, allocation->interval);
  double wanted = chance(size, interval << 2 * pressure);
  if (wanted > offered) wanted = offered;
  return uniform() * offered <= wanted ? (int64_t)((double)size / wanted + 0.5) : 0;
}

// Not inlined, so that its registers are those of a frame that stays while the stack is copied.
static __attribute__((noinline)) bool write_sample(const struct tap *tap, struct slot *slot, int channel,
                                                   int64_t weight, const char *name, uint64_t key) {
  uint64_t registers[REGISTER_COUNT] = {0}, seal;
  uint64_t known = own_registers(registers);
  struct detail detail = {key, strnlen(name, UINT16_MAX)};
  struct sample *sample =
      begin_own_stack(slot, channel, weight, registers, known, detail.name_length + sizeof detail, &seal);
  if (sample == NULL) return false;
  char *end = (char *)sample + sample->record.size - sizeof detail;
  memcpy(end, &detail, sizeof detail);
  memcpy(end - detail.name_length, name, detail.name_length);
  // A capture that ends waits for the records that have been begun. A later one is for nobody.
  bool wanted = tap->listeners & channel_bit(channel);
  if (!wanted) sample->record.type = RECORD_PADDING;
  ring_commit(&sample->record, seal);
  return wanted;
}

static void deliver(struct tap *tap, int channel, struct allocation *allocation) {
  int64_t weight = allocation->weight = weigh(channel, allocation);
  if (weight == 0) return;
  struct slot *slot = threads_register(sw_current_tid());
  if (slot != NULL && !slot_wanted(slot, channel)) return;
  if (allocation->name == NULL) allocation->find_name(allocation);
  if (allocation->name == NULL) return;
  bool keeps = tap->keeper == channel + 1;
  uint64_t key = keeps && slot != NULL ? allocation->keep(allocation) : 0;
  if (slot == NULL || (keeps && key == 0) ||
      !write_sample(tap, slot, channel, weight, allocation->name, key)) {
    if (key != 0) allocation->drop(allocation, key);
    if (tap->listeners & channel_bit(channel)) channels[channel].lost += weight;
  }
}

void tap_report(struct tap *tap, int64_t bytes) {
  struct slot *slot = bytes > 0 && tap->listeners != 0 ? threads_register(sw_current_tid()) : NULL;
  for (uint64_t left = tap->listeners; slot != NULL && left != 0; left &= left - 1) {
    int channel = __builtin_ctzll(left);
    if (ring_enter(channel)) {
      if (slot_wanted(slot, channel)) {
        follow_name(slot, channel, java_thread_of(slot, true), true);
        write_weight(RECORD_SILENT, slot, channel, bytes);
      }
      ring_leave(channel);
    }
  }
}

void tap_offer(struct tap *tap, struct allocation *allocation) {
  int saved_errno = errno;
  for (uint64_t left = tap->listeners; left != 0; left &= left - 1) {
    int channel = __builtin_ctzll(left);
    if (ring_enter(channel)) {
      deliver(tap, channel, allocation);
      ring_leave(channel);
    }
  }
  errno = saved_errno;
}
