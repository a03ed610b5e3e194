// The native half of Crasher.java: one function for each way to crash.
#include <jni.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define FRAME __attribute__((noinline, noclone, visibility("default")))

static int (*volatile handler)(void);
static long *volatile pointer;
static volatile long sink;

FRAME int dispatch(void) { return handler() + 1; }

FRAME int follow(void) { return (int)*pointer + 1; }

FRAME int recurse(volatile char *above) {
  volatile char frame[200];
  frame[0] = *above;
  return sink ? 0 : recurse(frame) + 1;
}

// Overwrites its own return address. The word above that is made to look like one, too.
FRAME int overrun(void) {
  void *volatile *frame = __builtin_frame_address(0);
  frame[2] = frame[1];
  sink = (long)malloc(1);
  frame[1] = (void *)0x7000000;
  return 1;
}

JNIEXPORT jint JNICALL Java_io_stackweave_outside_Crasher_crash(JNIEnv *env, jclass type, jstring text) {
  (void)type;
  const char *how = (*env)->GetStringUTFChars(env, text, NULL);
  if (strstr(how, "unhandled")) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
  }
  if (strstr(how, "text")) {
    pointer = (long *)0x4141414141414141;
    return follow() + 1;
  }
  if (strstr(how, "recurse")) return recurse((volatile char *)how) + 1;
  if (strstr(how, "overrun")) return overrun() + 1;
  if (strstr(how, "data")) handler = (int (*)(void))(uintptr_t)malloc(64);
  if (strstr(how, "wild")) handler = (int (*)(void))0x7000000;
  return dispatch() + 1;
}
