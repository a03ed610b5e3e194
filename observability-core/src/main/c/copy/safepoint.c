// Two ways to run inside a safepoint. JVMTI has a callback there, but an environment slows every
// switch of a virtual thread for good. So where it can, the probe hooks libjvm's clock for a moment
// instead: the VM's thread reads it before it stops the others, and again once they all stand still.
#include <string.h>
#include <sys/prctl.h>
#include <time.h>

#include "../events/modules.h"
#include "copy.h"

enum { NOT_SYNCHRONIZED = 0, SYNCHRONIZED = 2, NAME_BYTES = 16 };

typedef int clock_function(clockid_t, struct timespec *);

static void (*_Atomic wanted)(void);  // NULL once it has been taken
static _Atomic int64_t began_at, ended_at;
static const volatile int32_t *_Atomic state;
static clock_function *_Atomic real_clock;

static void act(void) {
  void (*action)(void) = atomic_exchange(&wanted, NULL);
  if (action != NULL) {
    action();
    ended_at = monotonic_time();
  }
}

static bool is_vm_thread(void) {
  char name[NAME_BYTES] = "";
  prctl(PR_GET_NAME, name);
  return strcmp(name, "VM Thread") == 0;
}

// A safepoint that was under way when the hook came may be in the middle of moving objects.
static int clock_hook(clockid_t clock, struct timespec *time) {
  if (wanted != NULL && is_vm_thread()) {
    if (*state == NOT_SYNCHRONIZED) began_at = monotonic_time();
    if (*state == SYNCHRONIZED && began_at != 0) act();
  }
  return real_clock(clock, time);
}

// Puts the hook in, or takes it out. Returns 1 if it did, and -1 if it cannot.
static int swap_clock(struct dl_phdr_info *info, size_t size, void *restores) {
  (void)size;
  struct module module;
  if (!module_contains(info, (const void *)state, 0)) return 0;
  if (!module_read(&module, info)) return -1;
  for (int table = 0; table < 2; table++) {
    for (const ElfW(Rela) *at = module.relocations[table].first; at < module.relocations[table].end; at++) {
      unsigned type = ELF64_R_TYPE(at->r_info);
      if ((type == RELOCATION_JUMP_SLOT || type == RELOCATION_GLOB_DAT) &&
          strcmp(module.strings + module.symbols[ELF64_R_SYM(at->r_info)].st_name, "clock_gettime") == 0) {
        void **slot = (void **)(info->dlpi_addr + at->r_offset);
        if (restores != NULL) return module_replace(&module, slot, clock_hook, real_clock) ? 1 : -1;
        if (*slot == clock_hook) return 1;
        real_clock = *slot;
        return module_replace(&module, slot, real_clock, clock_hook) ? 1 : -1;
      }
    }
  }
  return -1;
}

// Taking the calling thread's own stack trace is about the least that needs a safepoint.
static void cause_safepoint(JNIEnv *env) {
  jclass type = (*env)->FindClass(env, "java/lang/Thread");
  if (type == NULL) return;
  jmethodID current = (*env)->GetStaticMethodID(env, type, "currentThread", "()Ljava/lang/Thread;");
  if (current == NULL) return;
  jmethodID dump = (*env)->GetStaticMethodID(env, type, "dumpThreads",
                                             "([Ljava/lang/Thread;)[[Ljava/lang/StackTraceElement;");
  jobject self = dump == NULL ? NULL : (*env)->CallStaticObjectMethod(env, type, current);
  jobject threads = (*env)->ExceptionCheck(env) ? NULL : (*env)->NewObjectArray(env, 1, type, self);
  if (threads != NULL) (*env)->CallStaticObjectMethod(env, type, dump, threads);
}

// Returns false if it cannot work in this VM.
static bool by_clock(JNIEnv *env, uintptr_t state_address) {
  state = (const volatile int32_t *)state_address;
  began_at = 0;
  if (dl_iterate_phdr(swap_clock, NULL) != 1) return false;
  bool heap_is_full = true;
  if ((*env)->PushLocalFrame(env, NAME_BYTES) == JNI_OK) {
    cause_safepoint(env);
    jthrowable thrown = (*env)->ExceptionOccurred(env);
    (*env)->ExceptionClear(env);
    jclass missing = thrown == NULL ? NULL : (*env)->FindClass(env, "java/lang/NoSuchMethodError");
    heap_is_full = thrown != NULL && (missing == NULL || !(*env)->IsInstanceOf(env, thrown, missing));
    (*env)->PopLocalFrame(env, NULL);
  }
  (*env)->ExceptionClear(env);
  dl_iterate_phdr(swap_clock, &heap_is_full);
  return heap_is_full || wanted == NULL;
}

// NOLINTBEGIN(readability-non-const-parameter): JVMTI gives the signature.
static jint JNICALL on_first_root(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info,
                                  jlong class_tag, jlong referrer_class_tag, jlong size, jlong *tag,
                                  jlong *referrer_tag, jint length, void *data) {
  (void)kind, (void)info, (void)class_tag, (void)referrer_class_tag, (void)size, (void)tag;
  (void)referrer_tag, (void)length, (void)data;
  act();
  return JVMTI_VISIT_ABORT;
}
// NOLINTEND(readability-non-const-parameter)

static void by_jvmti(JNIEnv *env) {
  JavaVM *java_vm;
  jvmtiEnv *jvmti;
  if ((*env)->GetJavaVM(env, &java_vm) != JNI_OK ||
      (*java_vm)->GetEnv(java_vm, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK) {
    return;
  }
  if ((*jvmti)->AddCapabilities(jvmti, &(jvmtiCapabilities){.can_tag_objects = 1}) == JVMTI_ERROR_NONE) {
    began_at = monotonic_time();
    (*jvmti)->FollowReferences(jvmti, 0, NULL, NULL,
                               &(jvmtiHeapCallbacks){.heap_reference_callback = on_first_root}, NULL);
    if (ended_at != 0) ended_at = monotonic_time();
  }
  (*jvmti)->DisposeEnvironment(jvmti);
}

int64_t run_at_safepoint(uintptr_t state_address, void (*action)(void)) {
  JNIEnv *env = jvm_jni();
  if (env == NULL) return -1;
  ended_at = 0;
  wanted = action;
  if (state_address == 0 || !by_clock(env, state_address)) by_jvmti(env);
  // Another safepoint may have taken the action, and be at it still.
  bool taken = atomic_exchange(&wanted, NULL) == NULL;
  while (taken && ended_at == 0) nanosleep(&(struct timespec){.tv_nsec = MILLISECOND}, NULL);
  return taken ? ended_at - began_at : -1;
}
