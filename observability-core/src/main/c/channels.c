// Starts and ends sampling. The probe is one for the whole process, so the class loader that
// activates it owns it until it is idle again, and makes all these calls from one thread.
#include <string.h>

#include "probe.h"

enum activation { ACTIVATED, OWNED_BY_ANOTHER, NO_MEMORY, NO_FREE_SIGNAL };

struct channel channels[CHANNEL_COUNT];
static atomic_flag active = ATOMIC_FLAG_INIT;

EXPORT int sw_version(void) { return PROBE_VERSION; }

EXPORT int sw_activate(int64_t ring_bytes, int64_t stack_bytes) {
  if (atomic_flag_test_and_set(&active)) return OWNED_BY_ANOTHER;
  stack_limit = (size_t)stack_bytes & ~(size_t)7;
  enum activation result = !threads_init()                  ? NO_MEMORY
                           : !handler_install()             ? NO_FREE_SIGNAL
                           : !ring_open((size_t)ring_bytes) ? NO_MEMORY
                                                            : ACTIVATED;
  if (result != ACTIVATED) {
    atomic_flag_clear(&active);
    return result;
  }
  jvm_follow_threads(true);
  pthread_mutex_lock(&sweep_lock);
  threads_scan(true);
  pthread_mutex_unlock(&sweep_lock);
  return ACTIVATED;
}

EXPORT void sw_deactivate(void) {
  sw_watchdog_stop();
  jvm_follow_threads(false);
  ring_close();
  pthread_mutex_lock(&sweep_lock);
  threads_forget();
  blocked_release();
  pthread_mutex_unlock(&sweep_lock);
  atomic_flag_clear(&active);
}

EXPORT void sw_channel_open(int channel, int kind, int64_t interval) {
  pthread_mutex_lock(&sweep_lock);
  for (int i = 0; i < slot_count; i++) slots[i].owed[channel] = 0;
  channels[channel].interval = interval;
  // Each tick samples the middle of the interval that it stands for.
  channels[channel].paced_until = monotonic_time() - interval / 2;
  channels[channel].lost = channels[channel].failed_timers = 0;
  channels[channel].kind = kind;
  pthread_mutex_unlock(&sweep_lock);
  if (kind == CHANNEL_CPU) threads_set_timers(channel, true);
  if (kind == CHANNEL_WALL) pacer_update();
}

EXPORT void sw_channel_flush(int channel) {
  pthread_mutex_lock(&sweep_lock);
  pacer_flush(channel);
  pthread_mutex_unlock(&sweep_lock);
}

EXPORT void sw_channel_close(int channel) {
  pthread_mutex_lock(&sweep_lock);
  int kind = atomic_exchange(&channels[channel].kind, CHANNEL_CLOSED);
  if (kind == CHANNEL_CPU) threads_set_timers(channel, false);
  pacer_flush(channel);
  for (int i = 0; i < slot_count; i++) {
    channels[channel].lost += atomic_exchange(&slots[i].owed[channel], 0);
    slots[i].excluded &= ~(1u << channel);
  }
  pthread_mutex_unlock(&sweep_lock);
  if (kind == CHANNEL_WALL) pacer_update();
}

EXPORT int64_t sw_channel_take_lost(int channel) {
  return atomic_exchange(&channels[channel].lost, 0);
}

EXPORT int64_t sw_channel_failed_timers(int channel) { return channels[channel].failed_timers; }

// Someone has taken our signal: moves the timers to another. Returns false if none is free.
EXPORT int sw_move_signal(void) {
  for (int channel = 0; channel < CHANNEL_COUNT; channel++) threads_set_timers(channel, false);
  if (!handler_install()) return false;
  for (int channel = 0; channel < CHANNEL_COUNT; channel++) {
    if (channels[channel].kind == CHANNEL_CPU) threads_set_timers(channel, true);
  }
  return true;
}
