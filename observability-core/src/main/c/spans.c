// The table of current spans, keyed by Java thread id. SpanTable.java writes it, and has the rules.
#include <sys/mman.h>

#include "probe.h"

struct span_slot {
  _Atomic int64_t thread;
  _Atomic uint64_t trace_high, trace_low, span;
};

enum {
  SPAN_SLOTS = 1 << 16,
  PROBES = 8,
  LOG_BYTES = 128 + 256 * 128 + (1 << 14) * (16 + 8),
  LOG_WANTED = 0x53575251
};

/* The slot after the last holds a count that only SpanTable.java uses, and whether the log of
   requests is wanted. That log follows; RequestLog.java has its layout. */
static struct span_slot table[SPAN_SLOTS + LOG_BYTES / sizeof(struct span_slot)]
    __attribute__((aligned(PAGE_BYTES)));

void *sw_span_table(void) { return table; }

void spans_update(void) {
  bool wanted = false;
  for (int channel = 0; channel < CHANNEL_COUNT; channel++) {
    wanted |= channels[channel].kind != CHANNEL_CLOSED && channels[channel].kind != CHANNEL_SNAPSHOT;
  }
  table[SPAN_SLOTS].trace_high = wanted ? LOG_WANTED : 0;
}

void read_span(int64_t java_id, uint64_t span[3]) {
  for (int i = 0; java_id != 0 && i < PROBES; i++) {
    struct span_slot *slot = &table[(2 * (uint64_t)java_id + (uint64_t)i) % SPAN_SLOTS];
    if (slot->thread == java_id) {
      span[0] = slot->trace_high;
      span[1] = slot->trace_low;
      span[2] = slot->span;
      return;
    }
  }
}
