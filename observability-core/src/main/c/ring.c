// A bounded queue of records, from any thread or handler to one client's walker thread.
//
// head and tail are positions that only grow; a position modulo the capacity is an offset. A writer
// moves head with a compare-and-set, fills its record, and then stores a seal made from its position,
// with release order. The reader takes records in order and stops at the first without its seal, so
// bytes left from an earlier lap are never mistaken for a record. A record that would wrap is moved
// to the start, behind padding. A writer never waits: when the ring is full it gets nothing.
#include <sched.h>
#include <sys/mman.h>

#include "probe.h"

static const uint64_t SEAL_MASK = 0xA5C35EA1ED57AC4BULL;
enum { ALIGNMENT = sizeof(struct record), SMALL_BACKLOG = 128 * 1024, BATCH_BYTES = 256 * 1024 };

struct ring {
  char *_Atomic bytes;
  size_t capacity;
  _Atomic uint64_t head, tail;
  uint64_t taken;              // the bytes from tail on that the reader has now
  _Atomic int64_t read_up_to;  // the time of the first of them
  _Atomic bool is_open;
  _Atomic int writers;
};

static struct ring rings[MAX_CLIENTS];

static struct ring *ring_of(int channel) { return &rings[channel / CLIENT_CHANNELS]; }

bool ring_open(int channel, size_t capacity) {
  struct ring *ring = ring_of(channel);
  // A ring that a stuck writer kept mapped is used again.
  if (ring->bytes == NULL) {
    ring->capacity = capacity / PAGE_BYTES * PAGE_BYTES;
    // Positions never repeat, since a copied stack may hold the seal of any earlier one.
    ring->head = ring->tail = (ring->head / ring->capacity + 1) * ring->capacity;
    ring->bytes = map_zeroed(ring->capacity);
  }
  ring->taken = 0;
  ring->read_up_to = monotonic_time();
  ring->is_open = ring->bytes != NULL;
  return ring->is_open;
}

void ring_close(int channel) {
  struct ring *ring = ring_of(channel);
  ring->is_open = false;
  for (int64_t deadline = monotonic_time() + SECOND; ring->writers > 0; sched_yield()) {
    if (monotonic_time() > deadline) return;
  }
  munmap(atomic_exchange(&ring->bytes, NULL), ring->capacity);
}

bool ring_enter(int channel) {
  struct ring *ring = ring_of(channel);
  ring->writers++;
  if (ring->is_open) return true;
  ring->writers--;
  return false;
}

void ring_leave(int channel) { ring_of(channel)->writers--; }

uintptr_t ring_address(int channel) { return (uintptr_t)ring_of(channel)->bytes; }

static uint64_t used(const struct ring *ring) {
  uint64_t read_to = ring->tail;
  return ring->head - read_to;
}

int ring_eighths_used(int channel) { return (int)(used(ring_of(channel)) * 8 / ring_of(channel)->capacity); }

// A reader that is short of CPU would take minutes over half a ring, so its lag counts too: a step
// for each doubling from a second on. At a safepoint it is only paused.
int ring_pressure(int channel) {
  const struct ring *ring = ring_of(channel);
  int pressure = ring_eighths_used(channel) - 3, by_lag = 0;
  bool backlog = used(ring) > SMALL_BACKLOG || used(ring) > ring->capacity / 32;
  if (backlog && !(vm.safepoint_state != 0 && at_safepoint())) {
    int64_t lag = monotonic_time() - ring->read_up_to;
    while (by_lag < MAX_PRESSURE - 1 && lag > SECOND << by_lag) by_lag++;
  }
  return pressure > by_lag ? pressure : by_lag;
}

static struct record *record_at(const struct ring *ring, uint64_t position) {
  return (struct record *)(ring->bytes + position % ring->capacity);
}

struct record *ring_reserve(int channel, size_t size, uint64_t *seal) {
  struct ring *ring = ring_of(channel);
  size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
  uint64_t position = ring->head, padding;
  do {
    uint64_t room = ring->capacity - position % ring->capacity;
    padding = size > room ? room : 0;
    if ((int64_t)(position + padding + size - ring->tail) > (int64_t)ring->capacity) return NULL;
  } while (!atomic_compare_exchange_weak(&ring->head, &position, position + padding + size));
  if (padding > 0) {
    struct record *filler = record_at(ring, position);
    filler->size = (uint32_t)padding;
    filler->type = RECORD_PADDING;
    ring_commit(filler, position ^ SEAL_MASK);
    position += padding;
  }
  struct record *record = record_at(ring, position);
  record->size = (uint32_t)size;
  *seal = position ^ SEAL_MASK;
  return record;
}

void ring_commit(struct record *record, uint64_t seal) {
  atomic_store_explicit(&record->seal, seal, memory_order_release);
}

// An empty ring starts over, so that a walker that keeps up touches only its first, warm pages.
// Until tail follows head the ring looks full, and a writer carries its weight to its next sample.
static void rewind_if_empty(struct ring *ring, uint64_t position) {
  uint64_t offset = position % ring->capacity, next_lap = position - offset + ring->capacity;
  if (offset >= ring->capacity / 256 && atomic_compare_exchange_strong(&ring->head, &position, next_lap)) {
    ring->tail = next_lap;
  }
}

static bool is_sealed(const struct ring *ring, uint64_t position) {
  return position != ring->head && atomic_load_explicit(&record_at(ring, position)->seal,
                                                        memory_order_acquire) == (position ^ SEAL_MASK);
}

// Adds up the finished records from a position on, as far as they lie in one piece. Padding ends that.
static uint64_t end_of_batch(const struct ring *ring, uint64_t start) {
  uint64_t end = start, most = ring->capacity / 16 < BATCH_BYTES ? ring->capacity / 16 : BATCH_BYTES;
  while (end - start < most && is_sealed(ring, end) && record_at(ring, end)->type != RECORD_PADDING) {
    end += record_at(ring, end)->size;
    if (end % ring->capacity == 0) break;
  }
  return end;
}

static uint64_t skip_padding(const struct ring *ring, uint64_t position) {
  while (is_sealed(ring, position) && record_at(ring, position)->type == RECORD_PADDING) {
    position += record_at(ring, position)->size;
  }
  return position;
}

void sw_ring_take(int channel, struct batch *batch) {
  struct ring *ring = ring_of(channel);
  uint64_t start = ring->tail = skip_padding(ring, ring->tail + ring->taken);
  ring->taken = end_of_batch(ring, start) - start;
  if (ring->taken > 0) {
    ring->read_up_to = record_at(ring, start)->time;
  } else if (start == ring->head) {
    ring->read_up_to = monotonic_time();
    rewind_if_empty(ring, start);
  }
  *batch = (struct batch){(uintptr_t)record_at(ring, start), ring->tail, ring->taken};
}

int64_t sw_ring_written(int channel) { return (int64_t)ring_of(channel)->head; }

int64_t sw_ring_capacity(int channel) { return (int64_t)ring_of(channel)->capacity; }

int64_t sw_ring_used(int channel) { return (int64_t)used(ring_of(channel)); }
