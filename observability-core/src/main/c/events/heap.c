// Allocations on the Java heap, from the JVM's own sampler. It calls on the allocating thread.
#include "events.h"

// The JVM's default. A thread keeps the distance that it has drawn when a capture ends, so a longer
// one would make it deaf to the next capture. Longer intervals are reached by thinning.
enum { USUAL_INTERVAL = 512 * 1024 };
enum { DENSE_INTERVAL = 32 * 1024, LARGE = 16 * 1024 };
enum { CELLS = 1 << 16, PROBES = 64 };

static const jvmtiCapabilities SAMPLING = {.can_generate_sampled_object_alloc_events = 1};

static struct tap tap;
static jvmtiEnv *jvmti;  // never disposed of, since a callback may come late
static int64_t longest_interval = USUAL_INTERVAL;
static bool miscounts;
static _Atomic uint32_t seen, seen_large;

// Weak references to sampled objects. A key is an index plus one.
static _Atomic(jweak) cells[CELLS];
static _Atomic uint32_t next_cell;

static uint64_t keep(const struct allocation *allocation) {
  JNIEnv *env = allocation->context;
  jweak reference = (*env)->NewWeakGlobalRef(env, allocation->object);
  for (int i = 0; reference != NULL && i < PROBES; i++) {
    // An odd stride leaves a run of survivors quickly.
    uint32_t index = next_cell++ * 40503 % CELLS;
    jweak empty = NULL;
    if (atomic_compare_exchange_strong(&cells[index], &empty, reference)) return index + 1;
  }
  if (reference != NULL) (*env)->DeleteWeakGlobalRef(env, reference);
  return 0;
}

static void clear_cell(JNIEnv *env, uint64_t index) {
  jweak reference = cells[index] == NULL ? NULL : atomic_exchange(&cells[index], NULL);
  if (reference != NULL) (*env)->DeleteWeakGlobalRef(env, reference);
}

static void drop(const struct allocation *allocation, uint64_t key) {
  clear_cell(allocation->context, key - 1);
}

static void find_name(struct allocation *allocation) {
  (*jvmti)->GetClassSignature(jvmti, allocation->type, (char **)&allocation->name, NULL);
}

// Before JDK 25 the sampler miscounts around objects that are allocated outside the thread's buffer.
// Where those are about as large as its interval, it gave them 0.6 of their bytes, and their small
// neighbours 1.9. The error shrinks with the interval, so once such objects matter the JVM is asked
// for many more samples, and the tap thins them.
static void watch_for_large(jlong size) {
  uint32_t count = ++seen;
  if (size < LARGE || ++seen_large < 2 || seen_large < count / 32) return;
  if (pthread_mutex_trylock(&tap_lock) == 0) {
    if (tap.users != 0) {
      tap_choose_interval(&tap, longest_interval = DENSE_INTERVAL);
      (*jvmti)->SetHeapSamplingInterval(jvmti, (jint)tap.interval);
    }
    pthread_mutex_unlock(&tap_lock);
  }
}

static void JNICALL on_allocation(jvmtiEnv *environment, JNIEnv *env, jthread thread, jobject object,
                                  jclass type, jlong size) {
  (void)thread;
  struct allocation allocation = {(size_t)size, NULL, keep, drop, object, env, find_name, type};
  tap_offer(&tap, &allocation);
  if (allocation.name != NULL) (*environment)->Deallocate(environment, (unsigned char *)allocation.name);
  if (miscounts && tap.interval > DENSE_INTERVAL) watch_for_large(size);
}

static void notify(jvmtiEventMode mode) {
  (*jvmti)->SetHeapSamplingInterval(jvmti, (jint)tap.interval);
  (*jvmti)->SetEventNotificationMode(jvmti, mode, JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, NULL);
}

static void stop(int channel) {
  pthread_mutex_lock(&tap_lock);
  bool kept = tap.keeper == channel + 1;
  if (tap.users == channel_bit(channel)) {
    longest_interval = USUAL_INTERVAL;
    seen = seen_large = 0;
  }
  tap_leave(&tap, channel, longest_interval);
  notify(tap.users == 0 ? JVMTI_DISABLE : JVMTI_ENABLE);
  // Only one agent at a time may have it.
  if (tap.users == 0) (*jvmti)->RelinquishCapabilities(jvmti, &SAMPLING);
  JNIEnv *env = jvm_jni();
  for (int i = 0; kept && i < CELLS; i++) clear_cell(env, i);
  pthread_mutex_unlock(&tap_lock);
}

static enum event_refusal start(int channel, bool keeps) {
  if (jvm_jni() == NULL) return EVENT_UNSUPPORTED;
  if (jvmti == NULL) {
    if ((jvmti = jvm_new_environment()) == NULL) return EVENT_UNSUPPORTED;
    jint version = 0;
    (*jvmti)->GetVersionNumber(jvmti, &version);
    miscounts = (version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR < 25;
    jvmtiEventCallbacks callbacks = {.SampledObjectAlloc = on_allocation};
    (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks);
  }
  if ((*jvmti)->AddCapabilities(jvmti, &SAMPLING) != JVMTI_ERROR_NONE) return EVENT_TAKEN;
  if (!tap_join(&tap, channel, keeps, longest_interval)) return EVENT_ALREADY_KEPT;
  channels[channel].on_close = stop;
  tap_listen(&tap, channel, true);
  notify(JVMTI_ENABLE);
  return EVENT_STARTED;
}

int sw_heap_start(int channel, int keeps) {
  pthread_mutex_lock(&tap_lock);
  enum event_refusal refusal = start(channel, keeps);
  pthread_mutex_unlock(&tap_lock);
  return refusal;
}

void sw_heap_mute(int channel) { tap_listen(&tap, channel, false); }

void sw_heap_collect(void) {
  if (jvmti != NULL && jvm_jni() != NULL) (*jvmti)->ForceGarbageCollection(jvmti);
}

// Comparing a weak reference with null does not keep its object alive, as reading it would.
int sw_heap_is_alive(int64_t key) {
  jweak reference = (uint64_t)key - 1 < CELLS ? cells[key - 1] : NULL;
  JNIEnv *env = reference == NULL ? NULL : jvm_jni();
  return env != NULL && !(*env)->IsSameObject(env, reference, NULL);
}

void sw_heap_drop(int64_t key) {
  if ((uint64_t)key - 1 < CELLS && cells[key - 1] != NULL) clear_cell(jvm_jni(), (uint64_t)key - 1);
}
