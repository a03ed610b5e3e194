// The sampled native blocks and mappings that have not been given back. Any thread may free one, also
// in a signal handler, so nothing here takes a lock. The tables are never unmapped.
//
// A key is a serial number in the high half, and in the low half a block's index or the mark MAPPING.
#include "events.h"

enum { SLOTS = BUCKET_SLOTS << BUCKET_BITS, PIECES = 4096, MAPPING = 1 << 30 };

// Set in an address while realloc has the block, when another thread may be given the same address.
enum { LIFTED = 1 };

// A range is its first page above its number of pages, so that one compare-and-set changes it.
enum { LENGTH_BITS = 28, START_BITS = 64 - LENGTH_BITS };

_Atomic uint8_t bucket_counts[1 << BUCKET_BITS];
static _Alignas(64) _Atomic uintptr_t addresses[SLOTS];
static _Atomic uint32_t serials[SLOTS];
static _Atomic uint32_t last_serial;
static _Atomic int64_t weights[SLOTS], weight_now, weight_peak;

// glibc keeps a block's size in the word before it, above three flags.
enum { PREVIOUS_IN_USE = 1, IS_MAPPED = 2, SIZE_FLAGS = 7 };
static _Atomic uint64_t chunk_sizes[SLOTS];

// What is left of a mapping. Unmapping its middle makes two pieces with one key.
static _Atomic uint64_t piece_ranges[PIECES], piece_keys[PIECES], piece_total_pages[PIECES];
static _Atomic int pieces_used;

static bool release(size_t index, uintptr_t address) {
  int64_t weight = weights[index];
  if (address == 0 || !atomic_compare_exchange_strong(&addresses[index], &address, 0)) return false;
  weight_now -= weight;
  bucket_counts[index / BUCKET_SLOTS]--;
  return true;
}

static uint64_t new_key(uint32_t low) { return (uint64_t)(++last_serial | 1u << 31) << 32 | low; }

uint64_t block_keep(const void *block, int64_t weight) {
  size_t bucket = bucket_of(block);
  bucket_counts[bucket]++;
  for (size_t index = bucket * BUCKET_SLOTS; index < (bucket + 1) * BUCKET_SLOTS; index++) {
    uintptr_t empty = 0;
    if (atomic_compare_exchange_strong(&addresses[index], &empty, (uintptr_t)block)) {
      uint64_t key = new_key((uint32_t)index);
      serials[index] = (uint32_t)(key >> 32);
      chunk_sizes[index] = allocator_is_glibc ? ((const uint64_t *)block)[-1] & ~(uint64_t)SIZE_FLAGS : 0;
      weights[index] = weight;
      int64_t now = weight_now += weight;
      if (now > weight_peak) weight_peak = now;
      return key;
    }
  }
  bucket_counts[bucket]--;
  return 0;
}

static int find(const void *block) {
  int first = (int)bucket_of(block) * BUCKET_SLOTS;
  for (int index = first; block != NULL && index < first + BUCKET_SLOTS; index++) {
    if (addresses[index] == (uintptr_t)block) return index;
  }
  return -1;
}

void block_forget(const void *block) {
  int index = find(block);
  if (index >= 0) release((size_t)index, (uintptr_t)block);
}

int block_lift(const void *block) {
  int index = find(block);
  uintptr_t address = (uintptr_t)block;
  return index >= 0 && atomic_compare_exchange_strong(&addresses[index], &address, address | LIFTED) ? index
                                                                                                     : -1;
}

void block_settle(int index, const void *block, bool freed) {
  uintptr_t lifted = (uintptr_t)block | LIFTED;
  if (freed) {
    release((size_t)index, lifted);
  } else {
    atomic_compare_exchange_strong(&addresses[index], &lifted, (uintptr_t)block);
  }
}

static uint64_t range_of(uint64_t first, uint64_t end) {
  return end <= first ? 0 : first << LENGTH_BITS | (end - first);
}

static uint64_t pages_of(uint64_t range) { return range & ((1 << LENGTH_BITS) - 1); }

static uint64_t end_page(uintptr_t start, size_t length) {
  size_t page = page_bytes();
  return (start + length + page - 1) / page * page / PAGE_BYTES;
}

static bool add_piece(uint64_t key, uint64_t range, uint64_t total_pages) {
  for (int i = 0; i < PIECES; i++) {
    uint64_t empty = 0;
    if (piece_keys[i] == 0 && atomic_compare_exchange_strong(&piece_keys[i], &empty, key)) {
      piece_total_pages[i] = total_pages;
      piece_ranges[i] = range;
      for (int used = pieces_used; used <= i;) atomic_compare_exchange_weak(&pieces_used, &used, i + 1);
      return true;
    }
  }
  return false;
}

uint64_t mapping_keep(uintptr_t start, size_t length) {
  uint64_t first = start / PAGE_BYTES, end = end_page(start, length), key = new_key(MAPPING);
  bool fits = end >> START_BITS == 0 && (end - first) >> LENGTH_BITS == 0;
  return fits && add_piece(key, range_of(first, end), end - first) ? key : 0;
}

// Takes pages out of a piece. Returns whether it had any of them.
static bool cut_piece(int i, uint64_t from, uint64_t to) {
  for (uint64_t range = piece_ranges[i];;) {
    uint64_t first = range >> LENGTH_BITS, end = first + pages_of(range);
    if (range == 0 || to <= first || end <= from) return false;
    uint64_t key = piece_keys[i], total_pages = piece_total_pages[i];
    uint64_t below = range_of(first, from), above = range_of(to, end);
    if (atomic_compare_exchange_weak(&piece_ranges[i], &range, below != 0 ? below : above)) {
      if (below != 0 && above != 0) add_piece(key, above, total_pages);
      if (below == 0 && above == 0) piece_keys[i] = 0;
      return true;
    }
  }
}

bool mapping_forget(uintptr_t start, size_t length) {
  bool found = false;
  uint64_t from = start / PAGE_BYTES, to = end_page(start, length);
  for (int i = 0, used = pieces_used; i < used; i++) found |= cut_piece(i, from, to);
  return found;
}

void blocks_drop(uint64_t key) {
  if (key & MAPPING) {
    for (int i = 0; i < pieces_used; i++) {
      if (piece_keys[i] == key) cut_piece(i, 0, UINT64_MAX);
    }
    return;
  }
  size_t index = key % SLOTS;
  uintptr_t address = addresses[index];
  if (serials[index] == key >> 32) release(index, address);
}

void blocks_clear(void) {
  for (size_t index = 0; index < SLOTS; index++) {
    if (bucket_counts[index / BUCKET_SLOTS] != 0) release(index, addresses[index]);
  }
  for (int i = 0; i < pieces_used; i++) cut_piece(i, 0, UINT64_MAX);
  weight_now = weight_peak = 0;
}

// A call of free by its address passes no hook. But glibc then changes the block's size, or says in
// the next block's that this one is free.
static bool was_freed_unseen(size_t index, uintptr_t address) {
  uint64_t size = chunk_sizes[index];
  if (size == 0 || address & LIFTED) return false;
  uint64_t word = read_word(address - 8, 8);
  if ((word & ~(uint64_t)SIZE_FLAGS) != size) return true;
  return !(word & IS_MAPPED) && !(read_word(address - 8 + size, 8) & PREVIOUS_IN_USE);
}

static double share_left(uint64_t key) {
  if ((key & MAPPING) == 0) {
    size_t index = key % SLOTS;
    uintptr_t address = addresses[index];
    return address != 0 && serials[index] == key >> 32 && !was_freed_unseen(index, address);
  }
  double share = 0;
  for (int i = 0; i < pieces_used; i++) {
    uint64_t pages = piece_keys[i] == key ? pages_of(piece_ranges[i]) : 0;
    if (pages > 0) share += (double)pages / (double)piece_total_pages[i];
  }
  return share;
}

void sw_native_shares_left(int64_t *keys, int count) {
  for (int i = 0; i < count; i++) keys[i] = (int64_t)(share_left((uint64_t)keys[i]) * SHARE_WHOLE);
}

void sw_native_drop(const int64_t *keys, int count) {
  for (int i = 0; i < count; i++) blocks_drop((uint64_t)keys[i]);
}

int64_t sw_native_below_peak(void) { return weight_peak - weight_now; }
