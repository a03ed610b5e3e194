// Follows sampled objects by weak references, and tells which of them have survived a collection.
//
// An object that is still there may only not have been looked at. So each has an epoch, which is the
// number of the collector's pauses before it, and each epoch gets a witness: an object to which
// nothing refers. Once a witness is gone, a collection has looked at its epoch and all before it.
//
// Any thread keeps an object. All else happens under tap_lock.
#include <string.h>

#include "events.h"

enum { CELLS = 1 << 16, PROBES = 64, WITNESSES = 1024, TINY_BYTES = 256 };
static const uint64_t NOT_FOLLOWED = UINT64_MAX;

// A key is an index plus one. Whoever has set the reference fills in the rest.
static struct cell {
  _Atomic(jweak) reference;
  _Atomic int64_t epoch, size;
  _Atomic bool born_old;  // no young collection looks at it
} cells[CELLS];
static _Atomic uint32_t next_cell;

static struct witness {
  jweak reference;
  int64_t epoch;
} witnesses[WITNESSES];
static uint64_t first_witness, end_witness;

static _Atomic int64_t pauses = 1;
static int64_t witnessed, examined, examined_old;  // epochs
static _Atomic int64_t old_array_bytes;

// Generational ZGC takes a weak reference to a young object for a strong one, and so carries garbage
// into the old generation. Only so many bytes are followed until a major collection has seen them.
// What they refer to is bounded by their weight; HeapGuard.java has the reasons.
static _Atomic bool holds_young;
static _Atomic int64_t allowance, spent, weight_left;
static int64_t weight_allowed;

void objects_count_pause(void) { pauses++; }

void objects_begin(const struct sampling_layout *layout) {
  old_array_bytes = layout->old_array_bytes;
  holds_young = layout->size_allowance >= 0;
  allowance = layout->size_allowance;
  weight_left = weight_allowed = holds_young ? layout->weight_allowance : 0;
  spent = 0;
  // No pause was counted since the last capture.
  examined = examined_old = pauses++;
}

// Large objects are refused first, so that they leave room for many small ones.
static bool afford(int64_t size, int64_t weight) {
  if (!holds_young) return true;
  if (weight_left <= 0 || (size > TINY_BYTES && size > (allowance - spent) / 4)) return false;
  spent += size;
  weight_left -= weight;
  return true;
}

static bool is_born_old(const struct allocation *allocation) {
  return old_array_bytes > 0 && (int64_t)allocation->size >= old_array_bytes &&
         (strncmp(allocation->name, "[L", 2) == 0 || strncmp(allocation->name, "[[", 2) == 0);
}

uint64_t object_keep(const struct allocation *allocation) {
  if (!afford((int64_t)allocation->size, allocation->weight)) return NOT_FOLLOWED;
  JNIEnv *env = allocation->context;
  jweak reference = (*env)->NewWeakGlobalRef(env, allocation->object);
  for (int i = 0; reference != NULL && i < PROBES; i++) {
    // An odd stride leaves a run of survivors quickly.
    uint32_t index = next_cell++ * 40503 % CELLS;
    jweak empty = NULL;
    if (atomic_compare_exchange_strong(&cells[index].reference, &empty, reference)) {
      cells[index].epoch = pauses;
      cells[index].size = (int64_t)allocation->size;
      cells[index].born_old = is_born_old(allocation);
      return index + 1;
    }
  }
  if (reference != NULL) (*env)->DeleteWeakGlobalRef(env, reference);
  return 0;
}

static struct cell *cell_of(uint64_t key) { return key - 1 < CELLS ? &cells[key - 1] : NULL; }

static void clear(JNIEnv *env, struct cell *cell) {
  jweak reference = cell == NULL || cell->reference == NULL ? NULL : atomic_exchange(&cell->reference, NULL);
  if (reference != NULL) (*env)->DeleteWeakGlobalRef(env, reference);
}

void object_drop(const struct allocation *allocation, uint64_t key) {
  clear(allocation->context, cell_of(key));
}

// Comparing a weak reference with null does not keep its object alive, as reading it would.
static bool is_gone(JNIEnv *env, jweak reference) {
  return reference == NULL || (*env)->IsSameObject(env, reference, NULL);
}

static void dismiss_witnesses(JNIEnv *env, uint64_t end) {
  while (first_witness < end)
    (*env)->DeleteWeakGlobalRef(env, witnesses[first_witness++ % WITNESSES].reference);
}

static void add_witness(JNIEnv *env) {
  int64_t epoch = pauses;
  jobject object = (*env)->NewByteArray(env, 0);
  jweak reference = object == NULL ? NULL : (*env)->NewWeakGlobalRef(env, object);
  if ((*env)->ExceptionCheck(env)) (*env)->ExceptionClear(env);
  if (object != NULL) (*env)->DeleteLocalRef(env, object);
  if (reference == NULL) return;
  if (end_witness - first_witness == WITNESSES) dismiss_witnesses(env, first_witness + 1);
  witnesses[end_witness++ % WITNESSES] = (struct witness){reference, witnessed = epoch};
}

static void refund(void) {
  int64_t held = 0;
  for (const struct cell *cell = cells; cell < cells + CELLS; cell++) {
    if (cell->reference != NULL && cell->epoch > examined) held += cell->size;
  }
  spent = held;
}

static void hear_witnesses(JNIEnv *env) {
  for (uint64_t end = end_witness; end > first_witness; end--) {
    struct witness witness = witnesses[(end - 1) % WITNESSES];
    if (is_gone(env, witness.reference)) {
      if (witness.epoch > examined) examined = witness.epoch;
      dismiss_witnesses(env, end);
      if (holds_young) refund();
      return;
    }
  }
}

int64_t objects_watch(JNIEnv *env, int64_t weight_allowance) {
  weight_left += (int64_t)((uint64_t)weight_allowance - (uint64_t)weight_allowed);
  weight_allowed = weight_allowance;
  hear_witnesses(env);
  if (witnessed != pauses) add_witness(env);
  return pauses;
}

bool objects_collect(jvmtiEnv *jvmti, JNIEnv *env) {
  int64_t epoch = pauses;
  add_witness(env);
  (*jvmti)->ForceGarbageCollection(jvmti);
  hear_witnesses(env);
  if (examined >= epoch) examined_old = epoch;
  return examined >= epoch;
}

void objects_clear(JNIEnv *env) {
  for (struct cell *cell = cells; cell < cells + CELLS; cell++) clear(env, cell);
  dismiss_witnesses(env, end_witness);
}

// A sample that is gone is a witness too. Under ZGC it may be a cycle older than its epoch says.
static void hear_sample(JNIEnv *env, const struct cell *cell) {
  if (holds_young || cell == NULL || cell->reference == NULL || !is_gone(env, cell->reference)) return;
  if (cell->epoch > examined) examined = cell->epoch;
  if (cell->born_old && cell->epoch > examined_old) examined_old = cell->epoch;
}

static int64_t share_left(JNIEnv *env, const struct cell *cell) {
  if (cell != NULL && is_gone(env, cell->reference)) return 0;
  return cell != NULL && cell->epoch <= (cell->born_old ? examined_old : examined) ? SHARE_WHOLE
                                                                                   : SHARE_NOT_KNOWN;
}

// All witnesses are heard first, so that an object counts only if it is there after they have gone.
void sw_heap_shares_left(int64_t *keys, int count) {
  JNIEnv *env = jvm_jni();
  pthread_mutex_lock(&tap_lock);
  for (int i = 0; env != NULL && i < count; i++) hear_sample(env, cell_of((uint64_t)keys[i]));
  for (int i = 0; i < count; i++) keys[i] = share_left(env, env == NULL ? NULL : cell_of((uint64_t)keys[i]));
  pthread_mutex_unlock(&tap_lock);
}

void sw_heap_drop(const int64_t *keys, int count) {
  JNIEnv *env = jvm_jni();
  pthread_mutex_lock(&tap_lock);
  for (int i = 0; env != NULL && i < count; i++) clear(env, cell_of((uint64_t)keys[i]));
  pthread_mutex_unlock(&tap_lock);
}
