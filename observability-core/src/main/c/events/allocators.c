// Hooks for malloc and its kin, operator new and mmap.
//
// A hook calls the real function first and holds nothing meanwhile, so an exception, a longjmp or a
// nested call finds no state. Sampling allocates nothing. A library may have stored a hook's address,
// so each stays correct for good, and only passes its call on while no capture runs.
#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "events.h"
#include "hooks.h"

// clang-format off
#define C_FUNCTIONS(X) X(free) X(munmap) X(realloc) X(mremap) X(malloc) X(calloc) X(posix_memalign) \
  X(aligned_alloc) X(memalign) X(valloc) X(pvalloc) X(mmap) X(mmap64)
#define OPERATORS_NEW(X) X(_Znwm) X(_Znam) X(_ZnwmRKSt9nothrow_t) X(_ZnamRKSt9nothrow_t) \
  X(_ZnwmSt11align_val_t) X(_ZnamSt11align_val_t) X(_ZnwmSt11align_val_tRKSt9nothrow_t) \
  X(_ZnamSt11align_val_tRKSt9nothrow_t)
#define OPERATORS_DELETE(X) X(_ZdlPv) X(_ZdaPv) X(_ZdlPvm) X(_ZdaPvm) X(_ZdlPvRKSt9nothrow_t) \
  X(_ZdaPvRKSt9nothrow_t) X(_ZdlPvSt11align_val_t) X(_ZdaPvSt11align_val_t) \
  X(_ZdlPvmSt11align_val_t) X(_ZdaPvmSt11align_val_t) X(_ZdlPvSt11align_val_tRKSt9nothrow_t) \
  X(_ZdaPvSt11align_val_tRKSt9nothrow_t)
#define OPERATORS(X) OPERATORS_DELETE(X) OPERATORS_NEW(X)
// clang-format on

// No operator takes more than three words, so all are passed three.
#define DECLARE(name) \
  extern __attribute__((weak, visibility("default"))) void *name(uintptr_t, uintptr_t, uintptr_t);
OPERATORS(DECLARE)

// Copied when the probe is loaded. Another tool may patch the probe's own imports later, with hooks
// that lead back to these.
#define POINTER(name) static __typeof__(&name) real_##name;
C_FUNCTIONS(POINTER)
OPERATORS(POINTER)
__attribute__((used)) void *(*real_dlsym)(void *, const char *);

__attribute__((constructor)) static void find_real_functions(void) {
#define FIND(name) real_##name = name;
  C_FUNCTIONS(FIND) OPERATORS(FIND) FIND(dlsym)
}

static struct tap tap;
static _Atomic uintptr_t java_heap_start, java_heap_end;

// The bytes until the next sample, or 0 before the first draw. Thread-local storage would allocate,
// so threads are spread over these by their address. The draws have no memory, so sharing one is fair.
enum { STRIPE_BITS = 12 };
static struct { _Alignas(64) _Atomic size_t left; } stripes[1 << STRIPE_BITS];

static inline bool keeping(void) { return atomic_load_explicit(&tap.keeper, memory_order_relaxed) != 0; }

static __attribute__((noinline)) bool draw(_Atomic size_t *left, size_t size) {
  size_t distance = *left != 0 ? *left : (size_t)tap_draw(tap.interval);
  *left = size < distance ? distance - size : (size_t)tap_draw(tap.interval);
  return size >= distance;
}

static inline bool is_due(size_t size) {
  if (atomic_load_explicit(&tap.listeners, memory_order_relaxed) == 0) return false;
  _Atomic size_t *left = &stripes[thread_address() * 0x9E3779B97F4A7C15ULL >> (64 - STRIPE_BITS)].left;
  size_t distance = atomic_load_explicit(left, memory_order_relaxed);
  if (__builtin_expect(size >= distance, 0)) return draw(left, size);
  atomic_store_explicit(left, distance - size, memory_order_relaxed);
  return false;
}

static uint64_t keep_block(const struct allocation *block) {
  return block_keep(block->object, block->weight);
}

static uint64_t keep_mapping(const struct allocation *mapping) {
  return mapping_keep((uintptr_t)mapping->object, mapping->size);
}

static void drop(const struct allocation *unused, uint64_t key) {
  (void)unused;
  blocks_drop(key);
}

static __attribute__((noinline)) void offer(void *address, size_t size, const char *call, bool mapped) {
  struct allocation allocation = {.size = size,
                                  .interval = tap.interval,
                                  .name = call,
                                  .keep = mapped ? keep_mapping : keep_block,
                                  .drop = drop,
                                  .object = address};
  tap_offer(&tap, &allocation);
}

// Before the real call, after which another thread may be given the same address.
static inline void freeing(const void *block) {
  if (keeping() && block_may_be_kept(block)) block_forget(block);
}

static inline void *allocated(void *block, size_t size, const char *call) {
  if (block != NULL) {
    freeing(block);  // If it is still kept, it was freed in a way that no hook sees.
    if (is_due(size)) offer(block, size, call, false);
  }
  return block;
}

static void *hook_malloc(size_t size) { return allocated(real_malloc(size), size, "malloc"); }

static void *hook_calloc(size_t count, size_t size) {
  return allocated(real_calloc(count, size), count * size, "calloc");
}

static void *hook_aligned_alloc(size_t alignment, size_t size) {
  return allocated(real_aligned_alloc(alignment, size), size, "aligned_alloc");
}

static void *hook_memalign(size_t alignment, size_t size) {
  return allocated(real_memalign(alignment, size), size, "memalign");
}

static void *hook_valloc(size_t size) { return allocated(real_valloc(size), size, "valloc"); }

static void *hook_pvalloc(size_t size) { return allocated(real_pvalloc(size), size, "pvalloc"); }

static int hook_posix_memalign(void **block, size_t alignment, size_t size) {
  int error = real_posix_memalign(block, alignment, size);
  if (error == 0) allocated(*block, size, "posix_memalign");
  return error;
}

static void hook_free(void *block) {
  freeing(block);
  real_free(block);
}

// It frees the old block and allocates a new one, unless it fails.
static void *hook_realloc(void *old, size_t size) {
  int lifted = keeping() && block_may_be_kept(old) ? block_lift(old) : -1;
  void *block = real_realloc(old, size);
  if (lifted >= 0) block_settle(lifted, old, block != NULL || size == 0);
  return allocated(block, size, "realloc");
}

#define HOOK_NEW(name)                                                          \
  static void *hook_##name(uintptr_t size, uintptr_t second, uintptr_t third) { \
    return allocated(real_##name(size, second, third), size,                    \
                     #name[3] == 'a' ? "operator new[]" : "operator new");      \
  }
OPERATORS_NEW(HOOK_NEW)

#define HOOK_DELETE(name)                                                        \
  static void *hook_##name(uintptr_t block, uintptr_t second, uintptr_t third) { \
    freeing((void *)block);                                                      \
    return real_##name(block, second, third);                                    \
  }
OPERATORS_DELETE(HOOK_DELETE)

// Address space that is only reserved is no memory, and the Java heap has its own events.
static void *mapped(void *start, size_t length, int protection, int flags) {
  if (start == MAP_FAILED) return start;
  if (keeping()) mapping_forget((uintptr_t)start, length);
  bool in_java_heap = (uintptr_t)start >= java_heap_start && (uintptr_t)start < java_heap_end;
  if ((flags & MAP_ANONYMOUS) && protection != PROT_NONE && !in_java_heap && is_due(length)) {
    offer(start, length, "mmap", true);
  }
  return start;
}

static void *hook_mmap(void *at, size_t length, int protection, int flags, int file, off_t offset) {
  return mapped(real_mmap(at, length, protection, flags, file, offset), length, protection, flags);
}

static void *hook_mmap64(void *at, size_t length, int protection, int flags, int file, off_t offset) {
  return mapped(real_mmap64(at, length, protection, flags, file, offset), length, protection, flags);
}

static int hook_munmap(void *start, size_t length) {
  if (keeping() && (uintptr_t)start % page_bytes() == 0) mapping_forget((uintptr_t)start, length);
  return real_munmap(start, length);
}

// Only of a sampled mapping is it known that no file is behind it.
static void *hook_mremap(void *old, size_t old_length, size_t length, int flags, void *wanted) {
  void *start = real_mremap(old, old_length, length, flags, wanted);
  if (start != MAP_FAILED && keeping() && mapping_forget((uintptr_t)old, old_length)) {
    if (is_due(length)) offer(start, length, "mremap", true);
  }
  return start;
}

// A library is asked for a symbol between its loading and its first use, which is the time to patch
// it. The answers of dlopen, and of dlsym for RTLD_DEFAULT and RTLD_NEXT, depend on who calls, so
// those calls must not come from the probe. JNA and the foreign function API call what they are given.
__attribute__((used)) void *dlsym_in_library(void *library, const char *name) {
  int saved_errno = errno;
  imports_follow();
  errno = saved_errno;
  return imports_hook_for(real_dlsym(library, name));
}
JUMP_BY_SIGN(hook_dlsym, dlsym_in_library, real_dlsym);
__attribute__((visibility("hidden"))) void *hook_dlsym(void *library, const char *name);

static void define_imports(void) {
#define ONE(name) +1
  static struct import table[1 C_FUNCTIONS(ONE) OPERATORS(ONE)];
  struct import *next = table;
#define ADD(name) *next++ = (struct import){#name, hook_##name, real_##name};
  C_FUNCTIONS(ADD)
  // The C++ library's operators call malloc and free. Only a preloaded allocator has its own.
  if (in_one_module(real_malloc, real__Znwm)) {
    OPERATORS(ADD)
  }
  imports_define(IMPORTS_ALLOCATORS, table, (size_t)(next - table));
  imports_set_allocator(real_malloc);
  ADD(dlsym)
  imports_define(IMPORTS_LOOKUP, next - 1, 1);
}

// The child has none of the probe's threads, and its locks may be held for good.
static void on_fork(void) {
  tap.listeners = 0;
  imports_disown();
}

bool hooks_prepare(void) {
  static bool watches_forks;
  if (!watches_forks && (watches_forks = pthread_atfork(NULL, NULL, on_fork) == 0)) define_imports();
  return watches_forks;
}

static void draw_anew(void) {
  for (int i = 0; i < 1 << STRIPE_BITS; i++) {
    if (stripes[i].left != 0) stripes[i].left = 0;
  }
}

static void stop(int channel) {
  pthread_mutex_lock(&tap_lock);
  bool kept = tap.keeper == channel + 1;
  tap_leave(&tap, channel, INT32_MAX);
  if (tap.users == 0) imports_detach(IMPORTS_ALLOCATORS);
  if (kept) blocks_clear();
  draw_anew();
  pthread_mutex_unlock(&tap_lock);
}

int sw_native_start(int channel, int keeps, uintptr_t heap_start, size_t heap_bytes) {
  pthread_mutex_lock(&tap_lock);
  bool prepared = hooks_prepare();
  bool first = tap.users == 0;
  bool joined = prepared && tap_join(&tap, channel, keeps, INT32_MAX);
  if (joined) {
    java_heap_start = heap_start;
    java_heap_end = heap_start + heap_bytes;
    channels[channel].on_close = stop;
    // Every free is watched before the first block is sampled.
    if (first) imports_attach(IMPORTS_ALLOCATORS);
    draw_anew();
    tap_listen(&tap, channel, true);
  }
  pthread_mutex_unlock(&tap_lock);
  return joined ? EVENT_STARTED : prepared ? EVENT_ALREADY_KEPT : EVENT_UNSUPPORTED;
}

void sw_native_mute(int channel) { tap_listen(&tap, channel, false); }
