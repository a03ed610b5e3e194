// Starts and ends sampling. The probe is one for the whole process, and serves a few clients at once.
#include "probe.h"

enum refusal { TOO_MANY_CLIENTS = -1, NO_MEMORY = -2, NO_FREE_SIGNAL = -3 };

struct channel channels[CHANNEL_COUNT];
_Atomic int64_t met_at[CONDITION_COUNT];

// Orders the clients' changes. It is taken before any other lock.
static pthread_mutex_t control_lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned active_clients;

EXPORT int sw_version(void) { return PROBE_VERSION; }

static int activate(size_t ring_bytes, size_t stack_bytes) {
  int client = __builtin_ctz(~active_clients);
  if (client >= MAX_CLIENTS) return TOO_MANY_CLIENTS;
  if (active_clients == 0) {
    // A sandbox may have been set up since the probe was loaded.
    sw_memory_init();
    if (!threads_init()) return NO_MEMORY;
    if (!handler_install()) return NO_FREE_SIGNAL;
  }
  stack_limits[client] = stack_bytes & ~(size_t)7;
  for (int i = 0; i < slot_count; i++) slots[i].name_keys[client] = 0;
  if (!ring_open(client * CLIENT_CHANNELS, ring_bytes)) return NO_MEMORY;
  active_clients |= 1u << client;
  // The walker's thread has the mask of whichever thread first asked for a capture.
  handler_unblock();
  threads_look_for_handlers(masks_guard_handlers());
  thread_hook_follow(true);
  return client * CLIENT_CHANNELS;
}

int sw_activate(int64_t ring_bytes, int64_t stack_bytes) {
  pthread_mutex_lock(&control_lock);
  int first_channel = activate((size_t)ring_bytes, (size_t)stack_bytes);
  pthread_mutex_unlock(&control_lock);
  return first_channel;
}

static bool update_pacer(void) {
  pthread_mutex_lock(&control_lock);
  bool started = pacer_update();
  pthread_mutex_unlock(&control_lock);
  return started;
}

int sw_channel_open(int channel, int kind, int64_t interval) {
  pthread_mutex_lock(&sweep_lock);
  channels[channel].interval = interval;
  // A signal that was under way when the channel last closed may have written to it since.
  for (int i = 0; i < slot_count; i++) slot_leave_channel(&slots[i], channel);
  brief_take_unsampled(channel);
  // Each tick samples the middle of the interval that it stands for.
  channels[channel].paced_until = monotonic_time() - interval / 2;
  channels[channel].lost = channels[channel].failed_timers = channels[channel].skipped = 0;
  channels[channel].kind = kind;
  spans_update();
  pthread_mutex_unlock(&sweep_lock);
  if (kind == CHANNEL_CPU) threads_set_timers(channel, true);
  return kind != CHANNEL_WALL || update_pacer();
}

int64_t sw_channel_flush(int channel) {
  pthread_mutex_lock(&sweep_lock);
  if (channels[channel].kind == CHANNEL_WALL) pacer_flush(channel);
  silent_flush(channel);
  int64_t written = sw_ring_written(channel);
  pthread_mutex_unlock(&sweep_lock);
  return written;
}

void sw_channel_close(int channel) {
  if (channels[channel].on_close != NULL) channels[channel].on_close(channel);
  channels[channel].on_close = NULL;
  pthread_mutex_lock(&sweep_lock);
  silent_flush(channel);
  watches_clear(channel);
  int kind = atomic_exchange(&channels[channel].kind, CHANNEL_CLOSED);
  spans_update();
  if (kind == CHANNEL_CPU) {
    threads_set_timers(channel, false);
    channels[channel].lost += brief_take_unsampled(channel);
  }
  if (kind == CHANNEL_WALL) pacer_flush(channel);
  channels[channel].lost += atomic_exchange(&channels[channel].skipped, 0);
  for (int i = 0; i < slot_count; i++) {
    slot_leave_channel(&slots[i], channel);
    slots[i].excluded &= ~channel_bit(channel);
  }
  pthread_mutex_unlock(&sweep_lock);
  if (kind == CHANNEL_WALL) update_pacer();
}

void sw_deactivate(int first_channel) {
  // Whatever went wrong in Java, nothing may write to the ring once it is unmapped.
  for (int i = 0; i < CLIENT_CHANNELS; i++) sw_channel_close(first_channel + i);
  pthread_mutex_lock(&control_lock);
  watchdog_stop(first_channel);
  ring_close(first_channel);
  active_clients &= ~(1u << first_channel / CLIENT_CHANNELS);
  if (active_clients == 0) {
    thread_hook_follow(false);
    masks_release_handlers();
    pthread_mutex_lock(&sweep_lock);
    threads_forget();
    blocked_release();
    pthread_mutex_unlock(&sweep_lock);
  }
  pthread_mutex_unlock(&control_lock);
}

int64_t sw_channel_take_lost(int channel) { return atomic_exchange(&channels[channel].lost, 0); }

int64_t sw_channel_failed_timers(int channel) { return channels[channel].failed_timers; }

int64_t sw_condition_met_at(int condition) { return met_at[condition]; }

void sw_guard_handlers(void) {
  pthread_mutex_lock(&control_lock);
  threads_look_for_handlers(masks_guard_handlers());
  pthread_mutex_unlock(&control_lock);
}

// Someone has taken our signal: moves the timers to another. Returns false if none is free.
static bool move_signal(void) {
  for (int channel = 0; channel < CHANNEL_COUNT; channel++) threads_set_timers(channel, false);
  if (!handler_install()) return false;
  handler_unblock();
  threads_look_for_handlers(masks_guard_handlers());
  for (int channel = 0; channel < CHANNEL_COUNT; channel++) {
    if (channels[channel].kind == CHANNEL_CPU) threads_set_timers(channel, true);
  }
  return true;
}

int sw_maintain(bool full_scan) {
  pthread_mutex_lock(&control_lock);
  int found = handler_intact() || move_signal() ? 0 : SIGNAL_LOST;
  threads_look_for_handlers(masks_guard_handlers());
  bool hooked = thread_hook_intact();
  pthread_mutex_unlock(&control_lock);
  pthread_mutex_lock(&sweep_lock);
  silent_poll();
  pthread_mutex_unlock(&sweep_lock);
  static _Atomic int newest_before;
  int newest = sw_threads_scan(full_scan);
  if (atomic_exchange(&newest_before, newest) != newest)
    found |= THREADS_STARTED | (hooked ? 0 : THREADS_UNSEEN);
  return found | probe_signal << UPKEEP_SIGNAL_SHIFT;
}
