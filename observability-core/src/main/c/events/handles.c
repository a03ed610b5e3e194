// Starts and ends the captures of threads and descriptors.
//
// A key is a serial number in the high half, and in the low half an index into the kind's table.
#include "handles.h"

#include <sys/syscall.h>
#include <unistd.h>

static struct handles *const KINDS[HANDLE_KINDS] = {&thread_handles, &descriptor_handles};
static _Atomic long own_pid;

// Not getpid, whose answer an old glibc remembers.
bool handles_are_ours(void) { return syscall(SYS_getpid) == own_pid; }

uint32_t handles_new_serial(void) {
  static _Atomic uint32_t last;
  return ++last | 1u << 31;
}

static uint64_t keep(const struct allocation *handle) { return *(const uint64_t *)handle->object; }

// A table's entry is freed with its handle, whoever follows it.
static void drop(const struct allocation *handle, uint64_t key) { (void)handle, (void)key; }

void handles_offer(struct handles *handles, const char *name, uint32_t index, uint32_t serial) {
  uint64_t key = serial == 0 ? 0 : (uint64_t)serial << 32 | index;
  tap_offer(&handles->tap,
            &(struct allocation){.size = 1, .name = name, .keep = keep, .drop = drop, .object = &key});
}

static void stop(int channel) {
  pthread_mutex_lock(&tap_lock);
  for (int kind = 0; kind < HANDLE_KINDS; kind++) {
    if (KINDS[kind]->tap.users & channel_bit(channel)) {
      tap_leave(&KINDS[kind]->tap, channel, 1);
      imports_detach(KINDS[kind]->group);
    }
  }
  pthread_mutex_unlock(&tap_lock);
}

int sw_handles_start(int channel, int kind) {
  struct handles *handles = KINDS[kind];
  pthread_mutex_lock(&tap_lock);
  own_pid = syscall(SYS_getpid);
  bool prepared = hooks_prepare() && handles->prepare();
  bool joined = prepared && tap_join(&handles->tap, channel, true, 1);
  if (joined) {
    channels[channel].on_close = stop;
    // Every close is watched before the first descriptor is followed.
    imports_attach(handles->group);
    tap_listen(&handles->tap, channel, true);
  }
  pthread_mutex_unlock(&tap_lock);
  return joined ? EVENT_STARTED : prepared ? EVENT_ALREADY_KEPT : EVENT_UNSUPPORTED;
}

void sw_handles_mute(int channel, int kind) { tap_listen(&KINDS[kind]->tap, channel, false); }

void sw_handles_shares_left(int kind, int64_t *keys, int count) {
  for (int i = 0; i < count; i++) {
    uint32_t serial = (uint32_t)((uint64_t)keys[i] >> 32);
    keys[i] = serial != 0 && KINDS[kind]->is_live((uint32_t)keys[i], serial) ? SHARE_WHOLE : 0;
  }
}
