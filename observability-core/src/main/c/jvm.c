// Ties kernel threads to Java threads, through JNI and JVMTI. No stack is ever asked of either.
#include <dlfcn.h>
#include <jvmti.h>
#include <limits.h>
#include <string.h>

#include "probe.h"

enum { MAX_NAME_BYTES = 1024 };

static JavaVM *java_vm;
static jvmtiEnv *jvmti;
static jfieldID native_thread_field, id_field;

JNIEnv *jvm_jni(void) {
  JNIEnv *env = NULL;
  (*java_vm)->GetEnv(java_vm, (void **)&env, JNI_VERSION_1_8);
  return env;
}

jvmtiEnv *jvm_new_environment(void) {
  jvmtiEnv *environment = NULL;
  if (vm.anchor != 0) (*java_vm)->GetEnv(java_vm, (void **)&environment, JVMTI_VERSION_11);
  return environment;
}

static void tie(struct slot *slot, uintptr_t java_thread, int64_t java_id) {
  if (slot != NULL) {
    slot->java_id = java_id;
    slot->java_thread = java_thread;
  }
}

// The thread may be gone before Java sees its samples, so its name goes through the ring.
static void announce(struct slot *slot, int channel, const jvmtiThreadInfo *info) {
  size_t length = strnlen(info->name, MAX_NAME_BYTES);
  while (length > 0 && (info->name[length] & 0xc0) == 0x80) length--;
  uint64_t seal;
  struct started_thread *started = (void *)ring_reserve(channel, sizeof *started + 2 + length, &seal);
  if (started != NULL) {
    describe_record(&started->record, RECORD_THREAD, slot, channel, 0);
    started->daemon = info->is_daemon;
    started->priority = info->priority;
    started->name[0] = (char)(length >> 8);
    started->name[1] = (char)length;
    memcpy(started->name + 2, info->name, length);
    ring_commit(&started->record, seal);
  }
}

static void JNICALL on_thread_start(jvmtiEnv *unused, JNIEnv *env, jthread thread) {
  (void)unused;
  uintptr_t java_thread = (uintptr_t)(*env)->GetLongField(env, thread, native_thread_field);
  int64_t java_id = (*env)->GetLongField(env, thread, id_field);
  jvmtiThreadInfo info;
  if ((*jvmti)->GetThreadInfo(jvmti, thread, &info) != JVMTI_ERROR_NONE) return;
  struct slot *slot = threads_register(sw_current_tid());
  tie(slot, java_thread, java_id);
  for (int channel = 0; slot != NULL && channel < CHANNEL_COUNT; channel += CLIENT_CHANNELS) {
    if (ring_enter(channel)) {
      announce(slot, channel, &info);
      ring_leave(channel);
    }
  }
  (*jvmti)->Deallocate(jvmti, (unsigned char *)info.name);
  if (slot != NULL && slot->born_in != 0) slot->cpu_at_start = thread_cpu_time(slot->tid);
}

// Its span and frames end here. The id stays, so that its last samples keep its name.
static void JNICALL on_thread_end(jvmtiEnv *unused, JNIEnv *env, jthread thread) {
  (void)unused, (void)env, (void)thread;
  struct slot *slot = threads_find(sw_current_tid());
  if (slot == NULL) return;
  slot->java_thread = 0;
  brief_thread_ends(slot);
}

static void tie_running_thread(JNIEnv *env, jthread thread) {
  uintptr_t java_thread = (uintptr_t)(*env)->GetLongField(env, thread, native_thread_field);
  pid_t tid = (pid_t)read_word(read_word(java_thread + vm.os_thread, 8) + vm.os_thread_id, 4);
  // A thread clears the field before its JavaThread is freed.
  if (java_thread != 0 &&
      java_thread == (uintptr_t)(*env)->GetLongField(env, thread, native_thread_field)) {
    tie(threads_register(tid), java_thread, (*env)->GetLongField(env, thread, id_field));
  }
}

void jvm_follow_threads(bool follow) {
  if (jvmti == NULL || vm.os_thread == 0) return;
  jvmtiEventMode mode = follow ? JVMTI_ENABLE : JVMTI_DISABLE;
  (*jvmti)->SetEventNotificationMode(jvmti, mode, JVMTI_EVENT_THREAD_START, NULL);
  (*jvmti)->SetEventNotificationMode(jvmti, mode, JVMTI_EVENT_THREAD_END, NULL);
  JNIEnv *env = jvm_jni();
  jint count;
  jthread *threads;
  if (!follow || (*env)->PushLocalFrame(env, 16) != 0) return;
  if ((*jvmti)->GetAllThreads(jvmti, &count, &threads) == JVMTI_ERROR_NONE) {
    for (int i = 0; i < count; i++) tie_running_thread(env, threads[i]);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)threads);
  }
  (*env)->PopLocalFrame(env, NULL);
}

// HotSpot keeps its Thread under a pthread key: the one whose value here is our own JavaThread.
static bool find_thread_key(JNIEnv *env) {
  jthread self;
  if ((*jvmti)->GetCurrentThread(jvmti, &self) != JVMTI_ERROR_NONE) return false;
  void *java_thread = (void *)(*env)->GetLongField(env, self, native_thread_field);
  for (pthread_key_t key = 0; java_thread != NULL && key < PTHREAD_KEYS_MAX; key++) {
    if (pthread_getspecific(key) == java_thread) {
      java.thread_key = key;
      return true;
    }
  }
  return false;
}

// Not JNI_GetCreatedJavaVMs, which finds no VM while agents are starting.
// HotSpot's id for an instance field holds the field's offset above two tag bits. 0 if it is absent.
static int64_t field_offset(JNIEnv *env, const char *type, const char *name, const char *signature) {
  jfieldID field = (*env)->GetFieldID(env, (*env)->FindClass(env, type), name, signature);
  (*env)->ExceptionClear(env);
  return (int64_t)((uintptr_t)field >> 2);
}

static bool connect_jvm(JNIEnv *env) {
  jvmtiEnv *environment;
  if ((*env)->GetJavaVM(env, &java_vm) != JNI_OK ||
      (*java_vm)->GetEnv(java_vm, (void **)&environment, JVMTI_VERSION_1_2) != JNI_OK) {
    return false;
  }
  jclass thread_class = (*env)->FindClass(env, "java/lang/Thread");
  native_thread_field = (*env)->GetFieldID(env, thread_class, "eetop", "J");
  id_field = native_thread_field == NULL ? NULL : (*env)->GetFieldID(env, thread_class, "tid", "J");
  if ((*env)->ExceptionCheck(env)) {
    (*env)->ExceptionClear(env);
    return false;
  }
  jvmtiEventCallbacks callbacks = {.ThreadStart = on_thread_start, .ThreadEnd = on_thread_end};
  (*environment)->SetEventCallbacks(environment, &callbacks, sizeof callbacks);
  java.thread_id = field_offset(env, "java/lang/Thread", "tid", "J");
  java.thread_name = field_offset(env, "java/lang/Thread", "name", "Ljava/lang/String;");
  java.string_value = field_offset(env, "java/lang/String", "value", "[B");
  java.string_coder = field_offset(env, "java/lang/String", "coder", "B");
  jvmti = environment;
  return find_thread_key(env);
}

// Only the first class loader's layout is taken: a later one may arrive during a capture.
EXPORT int sw_connect(JNIEnv *env, const int64_t *layout) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&lock);
  if (vm.anchor == 0 && connect_jvm(env)) {
    memcpy(&vm, layout, sizeof vm);
  }
  pthread_mutex_unlock(&lock);
  return vm.anchor != 0;
}
