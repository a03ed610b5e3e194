// Allocations on the Java heap, from the JVM's own sampler. It calls on the allocating thread.
#include "events.h"

// A thread keeps the distance that it has drawn when a capture ends, so one above the JVM's default
// would make it deaf to the next capture. Longer intervals are reached by thinning.
enum { DENSE_INTERVAL = 32 * 1024, LARGE = 16 * 1024 };

static const jvmtiCapabilities SAMPLING = {.can_generate_sampled_object_alloc_events = 1,
                                           .can_generate_garbage_collection_events = 1};

static struct tap tap;
static jvmtiEnv *jvmti;  // never disposed of, since a callback may come late
static int64_t longest_interval = USUAL_HEAP_INTERVAL;
static bool miscounts;
static _Atomic uint32_t seen, seen_large;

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
  struct allocation allocation = {.size = (size_t)size,
                                  .interval = tlabs_redraw(tap.interval),
                                  .keep = object_keep,
                                  .drop = object_drop,
                                  .object = object,
                                  .context = env,
                                  .find_name = find_name,
                                  .type = type};
  // From JDK 25 on the JVM counts bytes while nobody samples, so most threads begin with a sample
  // that is overdue. Their first allocation gets a draw of its own instead.
  if (miscounts || !tlabs_is_first(size) || size >= tap_draw(allocation.interval))
    tap_offer(&tap, &allocation);
  if (allocation.name != NULL) (*environment)->Deallocate(environment, (unsigned char *)allocation.name);
  if (miscounts && tap.interval > DENSE_INTERVAL) watch_for_large(size);
}

static void JNICALL on_thread_start(jvmtiEnv *environment, JNIEnv *env, jthread thread) {
  (void)environment, (void)env, (void)thread;
  tlabs_redraw(tap.interval);
}

// The JVM's count of its bytes ends with it.
static void JNICALL on_thread_end(jvmtiEnv *environment, JNIEnv *env, jthread thread) {
  (void)environment, (void)env, (void)thread;
  tap_report(&tap, tlabs_own_bytes());
}

static void JNICALL on_pause(jvmtiEnv *environment) {
  (void)environment;
  objects_count_pause();
}

static void set_event(jvmtiEvent event, bool on) {
  (*jvmti)->SetEventNotificationMode(jvmti, on ? JVMTI_ENABLE : JVMTI_DISABLE, event, NULL);
}

static void update_events(void) {
  (*jvmti)->SetHeapSamplingInterval(jvmti, (jint)tap.interval);
  set_event(JVMTI_EVENT_GARBAGE_COLLECTION_START, tap.keeper != 0);
  set_event(JVMTI_EVENT_THREAD_START, tap.users != 0);
  set_event(JVMTI_EVENT_THREAD_END, tap.users != 0);
  set_event(JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, tap.users != 0);
}

static void stop(int channel) {
  JNIEnv *env = jvm_jni();
  pthread_mutex_lock(&tap_lock);
  bool kept = tap.keeper == channel + 1;
  if (tap.users == channel_bit(channel)) {
    longest_interval = USUAL_HEAP_INTERVAL;
    seen = seen_large = 0;
  }
  tap_leave(&tap, channel, longest_interval);
  update_events();
  // Only one agent at a time may have it.
  if (tap.users == 0) (*jvmti)->RelinquishCapabilities(jvmti, &SAMPLING);
  if (kept && env != NULL) objects_clear(env);
  pthread_mutex_unlock(&tap_lock);
}

static bool open_environment(void) {
  if ((jvmti = jvm_new_environment()) == NULL) return false;
  jint version = 0;
  (*jvmti)->GetVersionNumber(jvmti, &version);
  miscounts = (version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR < 25;
  jvmtiEventCallbacks callbacks = {.SampledObjectAlloc = on_allocation,
                                   .ThreadStart = on_thread_start,
                                   .ThreadEnd = on_thread_end,
                                   .GarbageCollectionStart = on_pause};
  (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks);
  return true;
}

static enum event_refusal start(JNIEnv *env, int channel, bool keeps, const struct sampling_layout *layout) {
  if (env == NULL || (jvmti == NULL && !open_environment())) return EVENT_UNSUPPORTED;
  if ((*jvmti)->AddCapabilities(jvmti, &SAMPLING) != JVMTI_ERROR_NONE) return EVENT_TAKEN;
  bool first = tap.users == 0;
  if (!tap_join(&tap, channel, keeps, longest_interval)) return EVENT_ALREADY_KEPT;
  channels[channel].on_close = stop;
  if (first) tlabs_mark(jvmti, env, layout);
  if (keeps) objects_begin(layout);
  tap_listen(&tap, channel, true);
  update_events();
  if (keeps) objects_watch(env, layout->weight_allowance);
  if (first) tlabs_arm(jvmti, env);
  return EVENT_STARTED;
}

int sw_heap_start(int channel, int keeps, const struct sampling_layout *layout) {
  JNIEnv *env = jvm_jni();
  pthread_mutex_lock(&tap_lock);
  enum event_refusal refusal = start(env, channel, keeps, layout);
  pthread_mutex_unlock(&tap_lock);
  return refusal;
}

void sw_heap_mute(int channel) { tap_listen(&tap, channel, false); }

int sw_heap_collect(void) {
  JNIEnv *env = jvm_jni();
  pthread_mutex_lock(&tap_lock);
  bool collected = env != NULL && tap.keeper != 0 && objects_collect(jvmti, env);
  pthread_mutex_unlock(&tap_lock);
  return collected;
}

int64_t sw_heap_watch(int64_t weight_allowance) {
  JNIEnv *env = jvm_jni();
  pthread_mutex_lock(&tap_lock);
  int64_t pauses = env != NULL && tap.keeper != 0 ? objects_watch(env, weight_allowance) : 0;
  pthread_mutex_unlock(&tap_lock);
  return pauses;
}

static int64_t ask_runtime(JNIEnv *env, jclass type, jobject runtime, const char *name) {
  jmethodID method = (*env)->ExceptionCheck(env) ? NULL : (*env)->GetMethodID(env, type, name, "()J");
  return method == NULL ? 0 : (*env)->CallLongMethod(env, runtime, method);
}

// The VM's tables do not have ZGC's figure in every release.
int64_t sw_heap_used(void) {
  JNIEnv *env = jvm_jni();
  if (env == NULL || (*env)->PushLocalFrame(env, 4) != 0) return -1;
  jclass type = (*env)->FindClass(env, "java/lang/Runtime");
  jmethodID getter =
      type == NULL ? NULL : (*env)->GetStaticMethodID(env, type, "getRuntime", "()Ljava/lang/Runtime;");
  jobject runtime = getter == NULL ? NULL : (*env)->CallStaticObjectMethod(env, type, getter);
  int64_t free_bytes = ask_runtime(env, type, runtime, "freeMemory");
  int64_t used = ask_runtime(env, type, runtime, "totalMemory") - free_bytes;
  if ((*env)->ExceptionCheck(env)) used = -1;
  (*env)->ExceptionClear(env);
  (*env)->PopLocalFrame(env, NULL);
  return used;
}
