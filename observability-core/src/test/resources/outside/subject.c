// The native half of Subject.java.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <jni.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <unistd.h>

#define FRAME __attribute__((noinline, noclone, visibility("default")))
#define NATIVE(type, name) JNIEXPORT type JNICALL Java_Subject_##name
#define UNUSED __attribute__((unused))
#define JNI JNIEnv *env UNUSED, jclass type UNUSED

static volatile long sink;
static int *volatile nowhere = (int *)0x10;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static atomic_long handled, woken;

// Under Yama, only a process's ancestors may trace it unless it says otherwise.
JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *vm UNUSED, void *reserved UNUSED) {
  prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
  return JNI_VERSION_1_8;
}

FRAME void subject_spin(void) {
  for (;;) sink++;
}

// epoll_wait fails with EINTR after any stop, so it tells whether a reader has woken this thread.
FRAME void subject_sleep(void) {
  struct epoll_event event;
  for (int set = epoll_create1(0);; woken++) epoll_wait(set, &event, 1, -1);
}

FRAME void subject_crash(void) { *nowhere = 1; }

FRAME void subject_call(JNIEnv *env, jobject body) {
  jclass type = (*env)->GetObjectClass(env, body);
  (*env)->CallVoidMethod(env, body, (*env)->GetMethodID(env, type, "run", "()V"));
}

NATIVE(void, callBack)(JNI, jobject body) { subject_call(env, body); }
NATIVE(void, spin)(JNI) { subject_spin(); }
NATIVE(void, sleep)(JNI) { subject_sleep(); }
NATIVE(void, crash)(JNI) { subject_crash(); }
NATIVE(void, lockMutex)(JNI) { pthread_mutex_lock(&mutex); }
NATIVE(jlong, woken)(JNI) { return woken; }

static void count(int number UNUSED) { handled++; }

// A signal to the calling thread is handled before the call returns. Returns how many were not.
NATIVE(jlong, lostSignals)(JNI, jint sent) {
  signal(SIGRTMIN + 2, count);
  long before = handled;
  for (int i = 0; i < sent; i++) raise(SIGRTMIN + 2);
  return sent - (handled - before);
}

NATIVE(void, runPlugin)(JNI, jstring path, jlong rounds) {
  const char *name = (*env)->GetStringUTFChars(env, path, NULL);
  void *plugin = dlopen(name, RTLD_NOW);
  (*env)->ReleaseStringUTFChars(env, path, name);
  ((void (*)(long))dlsym(plugin, "plugin_run"))(rounds);
  dlclose(plugin);
}
