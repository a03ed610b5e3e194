// Paces wall sampling from a native thread, which no safepoint stops.
#include "probe.h"

// A thread that has run this long with a signal outstanding blocks it, or is in a long system call.
static const int64_t SILENT_AFTER_CPU = 20 * MILLISECOND;

static void pace(void);
static struct worker pacer = {.name = "stackweave-pace", .run = pace};
static _Atomic pid_t pacer_tid;  // 0 while there is none

static bool flush_repeats(struct slot *slot, int channel) {
  int64_t repeats = slot->repeats[channel];
  if (repeats > 0 && !write_weight(RECORD_REPEAT, slot, channel, repeats)) return false;
  slot->repeats[channel] = 0;
  return true;
}

static bool has_not_run(const struct slot *slot, int channel, int64_t cpu_time) {
  return cpu_time > 0 && cpu_time == slot->asleep_at_cpu[channel];
}

// The pacer is left out: it would always find itself at work, although it mostly sleeps.
static bool is_paced(const struct slot *slot, int channel) {
  return slot_wanted(slot, channel) && slot->tid != pacer_tid;
}

// One in a system call is not silent: it takes the signal as it returns, with the stack that called.
static bool is_silent(const struct slot *slot, int64_t cpu_time) {
  return slot->in_handler || slot->refused ||
         (slot->requested && cpu_time - slot->requested_at_cpu > SILENT_AFTER_CPU &&
          !answer_is_coming(slot) && slot->requested);
}

static void visit(struct slot *slot, int channel, int64_t ticks) {
  int64_t cpu_time = thread_cpu_time(slot->tid);
  if (cpu_time < 0) return;
  if (has_not_run(slot, channel, cpu_time)) {
    slot->repeats[channel] += ticks;
    return;
  }
  slot->asleep_at_cpu[channel] = 0;
  if (!flush_repeats(slot, channel) || ring_pressure(channel) > 0) {
    slot->owed[channel] += ticks;
    return;
  }
  if (sample_thread(slot, channel, ticks) == SIGNALLED && is_silent(slot, cpu_time)) {
    sample_silent(slot, channel);
  }
}

static int64_t take_ticks(struct channel *wall) {
  int64_t ticks = (monotonic_time() - wall->paced_until) / wall->interval;
  wall->paced_until += ticks * wall->interval;
  return ticks;
}

// Returns when the channel is next due. A late pass gives its samples the weight of the ticks missed.
static int64_t pass(int channel) {
  struct channel *wall = &channels[channel];
  int64_t ticks = take_ticks(wall);
  for (int i = 0; ticks > 0 && i < slot_count; i++) {
    if (is_paced(&slots[i], channel)) visit(&slots[i], channel, ticks);
  }
  return wall->paced_until + wall->interval;
}

static void pace(void) {
  pid_t self = pacer_tid = sw_current_tid();
  int64_t due;
  do {
    int64_t cpu_before = thread_cpu_time(self);
    due = INT64_MAX;
    pthread_mutex_lock(&sweep_lock);
    for (int channel = 0; channel < CHANNEL_COUNT; channel++) {
      int64_t next = channels[channel].kind == CHANNEL_WALL ? pass(channel) : INT64_MAX;
      if (next < due) due = next;
    }
    pthread_mutex_unlock(&sweep_lock);
    // It rests three times as long as it worked, so it never takes more than a quarter of a core.
    int64_t rested = monotonic_time() + 3 * (thread_cpu_time(self) - cpu_before);
    if (due < rested) due = rested;
  } while (worker_sleep_until(&pacer, due));
  pacer_tid = 0;
}

// It runs for as long as a wall channel is open.
bool pacer_update(void) {
  for (int channel = 0; channel < CHANNEL_COUNT; channel++) {
    if (channels[channel].kind == CHANNEL_WALL) {
      worker_wake(&pacer);
      return worker_start(&pacer);
    }
  }
  worker_stop(&pacer);
  return true;
}

void sw_channel_checkpoint(int channel) {
  pthread_mutex_lock(&sweep_lock);
  for (int i = 0; i < slot_count; i++) flush_repeats(&slots[i], channel);
  pthread_mutex_unlock(&sweep_lock);
}

// Afterwards each thread is sampled anew, so that no later weight refers to an earlier stack.
void pacer_flush(int channel) {
  // The ticks that a resting pacer has not reached belong to this capture too.
  int64_t ticks = take_ticks(&channels[channel]);
  for (int i = 0; i < slot_count; i++) {
    struct slot *slot = &slots[i];
    int64_t cpu_time = ticks > 0 && is_paced(slot, channel) ? thread_cpu_time(slot->tid) : -1;
    if (has_not_run(slot, channel, cpu_time)) {
      slot->repeats[channel] += ticks;
    } else if (cpu_time >= 0) {
      slot->owed[channel] += ticks;
    }
    if (slot->owed[channel] > 0 && is_silent(slot, thread_cpu_time(slot->tid))) {
      sample_silent(slot, channel);
    } else if (slot->requested && thread_cpu_time(slot->tid) - slot->requested_at_cpu > SILENT_AFTER_CPU) {
      sample_in_kernel(slot, channel);
    }
    if (!flush_repeats(slot, channel)) channels[channel].lost += slot->repeats[channel];
    slot->repeats[channel] = slot->asleep_at_cpu[channel] = 0;
  }
}
