// What the memory and lock events share. docs/internals/events.md has the reasons.
#pragma once
#include <jvmti.h>

#include "../probe.h"

enum event_refusal { EVENT_STARTED, EVENT_UNSUPPORTED, EVENT_TAKEN, EVENT_ALREADY_KEPT };

// How much of a followed allocation is left, in parts of the whole.
enum { SHARE_WHOLE = 1 << 20, SHARE_NOT_KNOWN = -1 };

// tap.c: turns a stream of allocations into samples of every channel that listens to it.
struct tap {
  _Atomic uint64_t listeners;  // a bit for each channel
  _Atomic uint64_t users;      // those, and the channels that only watch what they have sampled
  _Atomic int keeper;          // the channel whose samples are followed until freed, plus one
  _Atomic int64_t interval;    // the mean bytes between the allocations that are offered
};

struct allocation {
  size_t size;
  int64_t interval;  // the mean with which the source has drawn it; 0 if it offers every one
  int64_t weight;    // for the channel that it is offered to
  const char *name;  // the leaf of its stack; find_name gives it if it is NULL
  // Starts to follow it, and returns its key; 0 if the table is full.
  uint64_t (*keep)(const struct allocation *self);
  void (*drop)(const struct allocation *self, uint64_t key);
  void *object, *context;
  void (*find_name)(struct allocation *self);
  void *type;
};

extern pthread_mutex_t tap_lock;  // orders starts and ends; the application never waits for it
bool tap_join(struct tap *tap, int channel, bool keeps, int64_t longest_interval);
void tap_leave(struct tap *tap, int channel, int64_t longest_interval);
void tap_listen(struct tap *tap, int channel, bool listens);
void tap_choose_interval(struct tap *tap, int64_t longest_interval);
void tap_offer(struct tap *tap, struct allocation *allocation);
void tap_report(struct tap *tap, int64_t bytes);  // all that the calling thread has allocated, at its end
int64_t tap_draw(int64_t mean);                   // the distance to the next point of a Poisson process

enum { USUAL_HEAP_INTERVAL = 512 * 1024 };  // the JVM's default

// tlabs.c: the threads' allocation buffers, and the JVM's count of their bytes.
void tlabs_mark(jvmtiEnv *jvmti, JNIEnv *env,
                const struct sampling_layout *layout);  // before sampling begins
void tlabs_arm(jvmtiEnv *jvmti, JNIEnv *env);           // after that
int64_t tlabs_redraw(int64_t interval);  // returns the interval of the calling thread's last draw
bool tlabs_is_first(int64_t size);       // whether it has allocated only this since sampling began
int64_t tlabs_own_bytes(void);           // -1 if that is not known

// objects.c: the sampled objects on the Java heap.
void objects_begin(const struct sampling_layout *layout);
void objects_count_pause(void);
int64_t objects_watch(JNIEnv *env, int64_t weight_allowance);  // returns the number of pauses
bool objects_collect(jvmtiEnv *jvmti, JNIEnv *env);            // false if the JVM did not collect
void objects_clear(JNIEnv *env);
uint64_t object_keep(const struct allocation *allocation);
void object_drop(const struct allocation *allocation, uint64_t key);

// imports.c: points the modules' import tables at hooks, and back.
struct import {
  const char *name;
  void *hook;
  void *real;  // NULL leaves the import alone
};
// Each is hooked apart from the others. The last is hooked whenever another is.
enum import_group { IMPORTS_ALLOCATORS, IMPORTS_THREADS, IMPORTS_DESCRIPTORS, IMPORTS_LOOKUP, IMPORT_GROUPS };
void imports_define(enum import_group group, const struct import *table, size_t count);  // once for each
void imports_set_allocator(const void *code);
void imports_attach(enum import_group group);
void imports_follow(void);  // for modules that have been loaded since
void imports_detach(enum import_group group);
void imports_disown(void);               // in the child of a fork
void *imports_hook_for(void *function);  // the function itself, unless it has a hook
extern _Atomic bool allocator_is_glibc;
bool in_one_module(const void *one, const void *other);

// allocators.c
bool hooks_prepare(void);  // before any imports are attached, under tap_lock; false if it fails

// blocks.c: the sampled native blocks that have not been freed. Nothing here takes a lock.
enum { BUCKET_BITS = 14, BUCKET_SLOTS = 8 };
extern _Atomic uint8_t bucket_counts[1 << BUCKET_BITS];

static inline size_t bucket_of(const void *block) {
  return (uintptr_t)block * 0x9E3779B97F4A7C15ULL >> (64 - BUCKET_BITS);
}

// False for nearly every block that was not sampled, after one read.
static inline bool block_may_be_kept(const void *block) {
  return atomic_load_explicit(&bucket_counts[bucket_of(block)], memory_order_relaxed) != 0;
}

void blocks_clear(void);
uint64_t block_keep(const void *block, int64_t weight);
void block_forget(const void *block);
int block_lift(const void *block);  // before a realloc; -1 if it is not kept
void block_settle(int index, const void *block, bool freed);
uint64_t mapping_keep(uintptr_t start, size_t length);
bool mapping_forget(uintptr_t start, size_t length);  // true if any of it was kept
void blocks_drop(uint64_t key);

// jvm.c
JNIEnv *jvm_jni(void);                // attaches the calling thread if need be; NULL if that fails
jvmtiEnv *jvm_new_environment(void);  // NULL if the JVM is not connected
