// The probe's link to the JVM. It asks for a JVMTI environment only when an event needs one, since
// that slows every switch of a virtual thread for the rest of the JVM's life.
#include <jvmti.h>
#include <limits.h>
#include <string.h>

#include "../probe.h"
#include "heap.h"
#include "mounted.h"

// A JavaThread holds its JNIEnv, and soon after it a word that has this value until the thread exits.
// JDK 20 added a state, which made it one less.
enum { THREAD_REACH = 4096, NOT_TERMINATED = 0xDEAD - 2 };

// No field of the VM's or of a Java object that the probe reads lies further in.
enum { MAX_OFFSET = 1 << 14 };

// The rest of a heap_layout has masks and bases, which are no addresses.
enum { HEAP_ADDRESS_BYTES = offsetof(struct heap_layout, reference_base) };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static JavaVM *_Atomic java_vm;
static _Atomic pid_t joined_tid;
static _Atomic int64_t imprecise_up_to = -1;

JNIEnv *jvm_jni(void) {
  JNIEnv *env = NULL;
  if (java_vm != NULL && (*java_vm)->GetEnv(java_vm, (void **)&env, JNI_VERSION_1_8) == JNI_EDETACHED) {
    JavaVMAttachArgs thread = {JNI_VERSION_1_8, SERVER_THREAD_NAME, NULL};
    if ((*java_vm)->AttachCurrentThreadAsDaemon(java_vm, (void **)&env, &thread) != JNI_OK) return NULL;
  }
  return env;
}

void jvm_detach(void) {
  void *env;
  if (java_vm != NULL && (*java_vm)->GetEnv(java_vm, &env, JNI_VERSION_1_8) == JNI_OK) {
    (*java_vm)->DetachCurrentThread(java_vm);
  }
}

jvmtiEnv *jvm_new_environment(void) {
  jvmtiEnv *environment = NULL;
  if (vm.anchor != 0 && jvm_jni() != NULL)
    (*java_vm)->GetEnv(java_vm, (void **)&environment, JVMTI_VERSION_11);
  return environment;
}

// HotSpot keeps its Thread under a pthread key: the one whose value lies nearest below the JNIEnv.
static uintptr_t find_thread_key(uintptr_t env) {
  uintptr_t thread = env - THREAD_REACH;
  for (pthread_key_t key = 0; key < PTHREAD_KEYS_MAX; key++) {
    uintptr_t value = (uintptr_t)pthread_getspecific(key);
    if (value > thread && value < env) {
      thread = value;
      java.thread_key = key;
    }
  }
  return thread == env - THREAD_REACH ? 0 : thread;
}

static void find_thread_layout(uintptr_t env) {
  uintptr_t thread = find_thread_key(env);
  for (uintptr_t at = env; thread != 0 && at < thread + THREAD_REACH; at += sizeof(int32_t)) {
    uint64_t word = read_word(at, sizeof(int32_t));
    if (word == NOT_TERMINATED || word == NOT_TERMINATED - 1) {
      java.not_terminated = word;
      java.terminated = (int64_t)(at - thread);
      return;
    }
  }
}

// For a Java thread. Not JNI_GetCreatedJavaVMs, which finds no VM while agents are starting.
EXPORT void sw_join_jvm(JNIEnv *env) {
  pthread_mutex_lock(&lock);
  JavaVM *found;
  if (java.terminated == 0 && (*env)->GetJavaVM(env, &found) == JNI_OK) {
    java_vm = found;
    find_thread_layout((uintptr_t)env);
  }
  joined_tid = sw_current_tid();
  pthread_mutex_unlock(&lock);
}

int sw_joined_tid(void) { return joined_tid; }

// The handler reads with no check, so each word must be a small number, or an address that can be read.
static bool is_plausible(const void *layout, size_t bytes) {
  for (const int64_t *word = layout; word < (const int64_t *)layout + bytes / sizeof *word; word++) {
    int32_t unused;
    if ((uint64_t)*word > MAX_OFFSET && read_memory(&unused, (uintptr_t)*word, sizeof unused) == 0)
      return false;
  }
  return true;
}

// Only the first client's layouts are taken: a later one may arrive during a capture.
int sw_connect(const struct layouts *given) {
  pthread_mutex_lock(&lock);
  if (vm.anchor == 0 && java.terminated != 0 && given->vm.anchor != 0 &&
      is_plausible(&given->vm, sizeof given->vm) && is_plausible(&given->mounted, sizeof given->mounted) &&
      is_plausible(&given->heap, HEAP_ADDRESS_BYTES)) {
    heap = given->heap;
    mounted_fields = given->mounted;
    vm = given->vm;
  }
  // A collection may have hidden these from the first client.
  if (vm.anchor != 0 && objects.thread_id == 0 && is_plausible(&given->objects, sizeof given->objects)) {
    objects = given->objects;
  }
  pthread_mutex_unlock(&lock);
  return vm.anchor != 0;
}

int64_t sw_record_inlining(void) {
  pthread_mutex_lock(&lock);
  if (imprecise_up_to < 0 && vm.inlining_flag != 0) {
    *(volatile bool *)vm.inlining_flag = true;
    uintptr_t compilations = (uintptr_t)vm.stamp_addresses[STAMP_COMPILATIONS];
    imprecise_up_to = compilations == 0 ? INT64_MAX : (int64_t)read_word(compilations, sizeof(int32_t));
  }
  pthread_mutex_unlock(&lock);
  return imprecise_up_to;
}
