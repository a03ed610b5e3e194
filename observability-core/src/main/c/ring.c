// A bounded queue of records, from any thread or handler to the one Java thread that walks.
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
enum { ALIGNMENT = sizeof(struct record) };

static char *_Atomic bytes;
static size_t capacity;
static _Atomic uint64_t head, tail;
static _Atomic bool is_open;
static _Atomic int writers;

bool ring_open(size_t wanted) {
  // A ring that a stuck writer kept mapped is used again.
  if (bytes == NULL) {
    capacity = wanted / PAGE_BYTES * PAGE_BYTES;
    head = tail = 0;
    bytes = map_zeroed(capacity);
  }
  is_open = bytes != NULL;
  return is_open;
}

void ring_close(void) {
  is_open = false;
  for (int64_t deadline = monotonic_time() + SECOND; writers > 0; sched_yield()) {
    if (monotonic_time() > deadline) return;
  }
  munmap(atomic_exchange(&bytes, NULL), capacity);
}

bool ring_enter(void) {
  writers++;
  if (is_open) return true;
  writers--;
  return false;
}

void ring_leave(void) { writers--; }

static uint64_t used(void) {
  uint64_t read_to = tail;
  return head - read_to;
}

int ring_eighths_used(void) { return (int)(used() * 8 / capacity); }

static struct record *record_at(uint64_t position) {
  return (struct record *)(bytes + position % capacity);
}

struct record *ring_reserve(size_t size, uint64_t *seal) {
  size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
  uint64_t position = head, padding;
  do {
    uint64_t room = capacity - position % capacity;
    padding = size > room ? room : 0;
    if ((int64_t)(position + padding + size - tail) > (int64_t)capacity) return NULL;
  } while (!atomic_compare_exchange_weak(&head, &position, position + padding + size));
  if (padding > 0) {
    struct record *filler = record_at(position);
    filler->size = (uint32_t)padding;
    filler->type = RECORD_PADDING;
    ring_commit(filler, position ^ SEAL_MASK);
    position += padding;
  }
  struct record *record = record_at(position);
  record->size = (uint32_t)size;
  *seal = position ^ SEAL_MASK;
  return record;
}

void ring_commit(struct record *record, uint64_t seal) {
  atomic_store_explicit(&record->seal, seal, memory_order_release);
}

// An empty ring starts over, so that a walker that keeps up touches only its first, warm pages.
// Until tail follows head the ring looks full, and a writer carries its weight to its next sample.
static void rewind_if_empty(uint64_t position) {
  uint64_t offset = position % capacity, next_lap = position - offset + capacity;
  if (offset >= capacity / 128 && atomic_compare_exchange_strong(&head, &position, next_lap)) {
    tail = next_lap;
  }
}

EXPORT int sw_ring_next(int release_bytes) {
  uint64_t position = tail + (uint64_t)release_bytes;
  for (;;) {
    tail = position;
    if (position == head) {
      rewind_if_empty(position);
      return -1;
    }
    struct record *record = record_at(position);
    if (atomic_load_explicit(&record->seal, memory_order_acquire) != (position ^ SEAL_MASK)) {
      return -1;
    }
    if (record->type != RECORD_PADDING) return (int)(position % capacity);
    position += record->size;
  }
}

EXPORT void *sw_ring_address(void) { return bytes; }

EXPORT int64_t sw_ring_capacity(void) { return is_open ? (int64_t)capacity : 0; }

EXPORT int64_t sw_ring_used(void) { return is_open ? (int64_t)used() : 0; }
