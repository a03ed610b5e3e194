// The native half of Planter. It fills what it takes, so that the pages are resident.
#include <alloca.h>
#include <jni.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define NATIVE(name, ...)                                                         \
  JNIEXPORT void JNICALL Java_Planter_##name(JNIEnv *env __attribute__((unused)), \
                                             jclass type __attribute__((unused)), __VA_ARGS__)

static sem_t touched;

static void *fill(void *block, size_t bytes) {
  memset(block, 1, bytes);
  __asm__ volatile("" : : "r"(block) : "memory");
  return block;
}

NATIVE(leak, jint blocks, jint bytes) {
  for (int i = 0; i < blocks; i++) fill(malloc(bytes), bytes);
}

// A block that stays keeps the allocator from giving back those below it.
NATIVE(freeBehindPins, jint blocks, jint bytes, jboolean pin_each) {
  void *last = NULL;
  for (int i = 0; i < blocks; i++) {
    void **block = fill(malloc(bytes), bytes);
    *block = last;
    last = block;
    if (pin_each || i % 1000 == 0) fill(malloc(200), 200);
  }
  while (last != NULL) {
    void *before = *(void **)last;
    free(last);
    last = before;
  }
}

NATIVE(touchStack, jint bytes) { fill(alloca(bytes), bytes); }

static void *touch_and_stay(void *bytes) {
  fill(alloca((size_t)bytes), (size_t)bytes);
  sem_post(&touched);
  for (;;) pause();
  return NULL;
}

NATIVE(startThreads, jint threads, jint bytes) {
  pthread_attr_t attributes;
  pthread_t thread;
  sem_init(&touched, 0, 0);
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 2 * (size_t)bytes);
  for (int i = 0; i < threads; i++) {
    pthread_create(&thread, &attributes, touch_and_stay, (void *)(intptr_t)bytes);
    sem_wait(&touched);
  }
}

NATIVE(map, jint bytes) {
  fill(mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), bytes);
}
