// The native methods of Natives.java that wait.
#include <errno.h>
#include <jni.h>
#include <pthread.h>
#include <time.h>

#define NATIVE(name, ...)                                          \
  JNIEXPORT void JNICALL Java_io_stackweave_events_Natives_##name( \
      JNIEnv *env __attribute__((unused)), jclass type __attribute__((unused)), ##__VA_ARGS__)

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

NATIVE(lock) { pthread_mutex_lock(&mutex); }

NATIVE(unlock) { pthread_mutex_unlock(&mutex); }

NATIVE(slowCall, jint millis) {
  struct timespec left = {millis / 1000, millis % 1000 * 1000000L};
  while (nanosleep(&left, &left) != 0 && errno == EINTR) continue;
}
