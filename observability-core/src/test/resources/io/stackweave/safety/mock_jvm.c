#pragma GCC diagnostic ignored "-Wunused-parameter"
#include "mock_jvm.h"

#include <sched.h>
#include <string.h>

enum { THREADS = 2, BUFFER_BYTES = 1 << 20, THREAD_STEPS = 200, LASTING_ONE_IN = 4 };

// A weak reference is a copy of its object on the C heap, where the sanitizers watch it.
struct object {
  int64_t born;
  bool lasts;
};

static struct java_thread {
  uint64_t unused, stack_base, stack_size;
  _Atomic uintptr_t allocated, start, top, end;
  uintptr_t real_end;
  pthread_mutex_t running;
  pthread_t thread;
} threads[THREADS];

static struct object witness;
static jvmtiEventCallbacks callbacks;
static _Atomic bool enabled[JVMTI_MAX_EVENT_TYPE_VAL + 1], stopping;
static _Atomic int64_t collections, references, armed;
static _Atomic int interval = USUAL_HEAP_INTERVAL;
static const struct JNINativeInterface_ *jni;
static const struct jvmtiInterface_1_ *jvmti;

static jweak new_weak(JNIEnv *env, jobject object) {
  references++;
  return memcpy(malloc(sizeof(struct object)), object, sizeof(struct object));
}

static void delete_weak(JNIEnv *env, jweak reference) {
  references--;
  free(reference);
}

static jboolean is_cleared(JNIEnv *env, jobject reference, jobject null) {
  return !((struct object *)reference)->lasts && ((struct object *)reference)->born < collections;
}

static jbyteArray new_array(JNIEnv *env, jsize length) {
  witness.born = collections;
  return (jbyteArray)&witness;
}

// A thread's object is its JavaThread, and both of the fields that are read hold its address.
static jlong long_field(JNIEnv *env, jobject object, jfieldID field) { return (jlong)object; }

static jvmtiError all_threads(jvmtiEnv *env, jint *count, jthread **list) {
  *list = calloc(*count = THREADS, sizeof **list);
  for (int i = 0; i < THREADS; i++) (*list)[i] = (jthread)&threads[i];
  return JVMTI_ERROR_NONE;
}

static jvmtiError collect(jvmtiEnv *env) {
  if (enabled[JVMTI_EVENT_GARBAGE_COLLECTION_START]) callbacks.GarbageCollectionStart(env);
  collections++;
  return JVMTI_ERROR_NONE;
}

#define DOES(name, action, ...)                        \
  static jvmtiError name(jvmtiEnv *env, __VA_ARGS__) { \
    action;                                            \
    return JVMTI_ERROR_NONE;                           \
  }
DOES(suspend, pthread_mutex_lock(&((struct java_thread *)thread)->running), jthread thread)
DOES(resume, pthread_mutex_unlock(&((struct java_thread *)thread)->running), jthread thread)
DOES(set_mode, enabled[event] = mode == JVMTI_ENABLE, jvmtiEventMode mode, jvmtiEvent event, jthread thread,
     ...)
DOES(set_callbacks, callbacks = *given, const jvmtiEventCallbacks *given, jint size)
DOES(set_interval, interval = bytes, jint bytes)
DOES(signature, *name = strdup(MOCK_TYPE), jclass type, char **name, char **generic)
DOES(deallocate, free(memory), unsigned char *memory)
DOES(version, *number = 21 << JVMTI_VERSION_SHIFT_MAJOR, jint *number)
DOES(allow, (void)wanted, const jvmtiCapabilities *wanted)

static jint push_frame(JNIEnv *env, jint capacity) { return 0; }
static jobject same(JNIEnv *env, jobject object) { return object; }
static jclass find_class(JNIEnv *env, const char *name) { return (jclass)name; }
static jfieldID field_id(JNIEnv *env, jclass type, const char *name, const char *kind) {
  return (jfieldID)name;
}
static jboolean no_exception(JNIEnv *env) { return false; }
static void forget(JNIEnv *env, jobject object) {}

JNIEnv *jvm_jni(void) {
  static const struct JNINativeInterface_ functions = {.NewWeakGlobalRef = new_weak,
                                                       .DeleteWeakGlobalRef = delete_weak,
                                                       .IsSameObject = is_cleared,
                                                       .NewByteArray = new_array,
                                                       .GetLongField = long_field,
                                                       .PushLocalFrame = push_frame,
                                                       .PopLocalFrame = same,
                                                       .GetObjectClass = same,
                                                       .FindClass = find_class,
                                                       .GetFieldID = field_id,
                                                       .ExceptionCheck = no_exception,
                                                       .DeleteLocalRef = forget};
  if (jni == NULL) jni = &functions;
  return &jni;
}

jvmtiEnv *jvm_new_environment(void) {
  static const struct jvmtiInterface_1_ functions = {.GetAllThreads = all_threads,
                                                     .ForceGarbageCollection = collect,
                                                     .SuspendThread = suspend,
                                                     .ResumeThread = resume,
                                                     .SetEventNotificationMode = set_mode,
                                                     .SetEventCallbacks = set_callbacks,
                                                     .SetHeapSamplingInterval = set_interval,
                                                     .GetClassSignature = signature,
                                                     .Deallocate = deallocate,
                                                     .GetVersionNumber = version,
                                                     .AddCapabilities = allow,
                                                     .RelinquishCapabilities = allow};
  jvmti = &functions;
  return &jvmti;
}

// As compiled code does it, with a pause between reading the end and moving the top.
static void take_from_buffer(struct java_thread *self, size_t size) {
  pthread_mutex_lock(&self->running);
  CHECK(self->top <= self->end);
  bool fits = self->end - self->top >= size;
  sched_yield();
  if (!fits) {
    armed += self->end != self->real_end;
    self->allocated += self->top - self->start;
    self->top = self->start = self->real_end;
    self->end = self->real_end += BUFFER_BYTES;
  }
  self->top += size;
  pthread_mutex_unlock(&self->running);
}

static void *allocate(void *argument) {
  struct java_thread *self = argument;
  pthread_setspecific((pthread_key_t)java.thread_key, self);
  for (int64_t step = 1, left = 0; !stopping; step++) {
    struct object object = {collections, step % LASTING_ONE_IN == 0};
    int64_t size = 16 + step * 7919 % 40000 / 8 * 8;
    take_from_buffer(self, (size_t)size);
    if (enabled[JVMTI_EVENT_SAMPLED_OBJECT_ALLOC] && (left -= size) < 0) {
      left = interval;
      callbacks.SampledObjectAlloc(&jvmti, &jni, NULL, (jobject)&object, NULL, size);
    }
    if (step % THREAD_STEPS == 0) {
      if (enabled[JVMTI_EVENT_THREAD_END]) callbacks.ThreadEnd(&jvmti, &jni, NULL);
      if (enabled[JVMTI_EVENT_THREAD_START]) callbacks.ThreadStart(&jvmti, &jni, NULL);
      collect(&jvmti);
    }
  }
  pthread_setspecific((pthread_key_t)java.thread_key, NULL);
  return NULL;
}

void mock_start(void) {
  pthread_key_t key;
  CHECK(pthread_key_create(&key, NULL) == 0 && jvm_jni() != NULL);
  vm = (struct vm_layout){
      .anchor = 8, .stack_base = 8, .stack_size = 16, .state_in_java = 1, .state_in_vm = 2};
  java = (struct java_layout){.thread_key = key, .not_terminated = 1};
  for (struct java_thread *thread = threads; thread < threads + THREADS; thread++) {
    thread->start = thread->top = thread->end = thread->real_end = BUFFER_BYTES;
    CHECK(pthread_mutex_init(&thread->running, NULL) == 0 &&
          pthread_create(&thread->thread, NULL, allocate, thread) == 0);
  }
}

struct sampling_layout mock_layout(int64_t young_allowance) {
  return (struct sampling_layout){offsetof(struct java_thread, allocated),
                                  offsetof(struct java_thread, start),
                                  offsetof(struct java_thread, top),
                                  offsetof(struct java_thread, end),
                                  .old_array_bytes = 30000,
                                  young_allowance,
                                  16 * young_allowance};
}

int64_t mock_stop(void) {
  stopping = true;
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i].thread, NULL);
  CHECK(references == 0);
  return armed;
}
