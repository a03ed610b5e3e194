// The native methods of Natives.java that take memory. Little is written to it, so it costs little.
#include <dlfcn.h>
#include <errno.h>
#include <jni.h>
#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <new>

#define NATIVE(type, name, ...)                                               \
  extern "C" JNIEXPORT type JNICALL Java_io_stackweave_events_Natives_##name( \
      JNIEnv *env __attribute__((unused)), jclass, ##__VA_ARGS__)
#define WAY extern "C" __attribute__((noinline))

static void *volatile sink;

static void *map(size_t size) {
  return mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

WAY void *by_malloc(size_t size) { return sink = malloc(size); }
WAY void *by_calloc(size_t size) { return sink = calloc(size / 8, 8); }
WAY void *by_realloc(size_t size) { return sink = realloc(sink = malloc(size / 2), size); }
WAY void *by_aligned_alloc(size_t size) { return sink = aligned_alloc(64, size); }
WAY void *by_new(size_t size) { return sink = new char[size]; }
WAY void *by_mmap(size_t size) { return sink = map(size); }

WAY void *by_posix_memalign(size_t size) {
  void *block;
  return sink = posix_memalign(&block, 64, size) == 0 ? block : nullptr;
}

WAY void *by_failed_realloc(size_t size) {
  volatile size_t too_much = PTRDIFF_MAX;
  return sink = realloc(sink = malloc(size), too_much);
}

static void *(*const FREED_BY_FREE[])(size_t) = {by_malloc, by_calloc, by_realloc, by_aligned_alloc,
                                                 by_posix_memalign};

NATIVE(void, leakEveryWay, jint count, jint size) {
  for (int i = 0; i < count; i++) {
    for (auto way : FREED_BY_FREE) way(size);
    by_new(size);
    by_mmap(size);
    by_failed_realloc(size);
  }
}

// All are freed at the end, so that no later allocation at the same address hides a missed free.
NATIVE(void, freeEveryWay, jint count, jint size) {
  void **blocks = (void **)alloca(count * sizeof *blocks);
  for (auto way : FREED_BY_FREE) {
    for (int i = 0; i < count; i++) blocks[i] = way(size);
    for (int i = 0; i < count; i++) free(blocks[i]);
  }
  for (int i = 0; i < count; i++) blocks[i] = by_mmap(size);
  for (int i = 0; i < count; i++) munmap(blocks[i], size);
  for (int i = 0; i < count; i++) blocks[i] = by_new(size);
  for (int i = 0; i < count; i++) delete[](char *) blocks[i];
}

NATIVE(void, mapAndTrim, jint count, jint size) {
  for (int i = 0; i < count; i++) munmap((char *)map(4L * size) + size, size);
}

NATIVE(jlong, allocate, jint size) { return (jlong)by_malloc(size); }

NATIVE(void, free, jlong block) { free((void *)block); }

NATIVE(jlong, lookUp, jstring function) {
  const char *name = env->GetStringUTFChars(function, nullptr);
  void *address = dlsym(dlopen(nullptr, RTLD_LAZY), name);
  env->ReleaseStringUTFChars(function, name);
  return (jlong)address;
}

NATIVE(jlong, allocateThrough, jlong function, jint size) {
  return (jlong)(sink = memset(((void *(*)(size_t))function)(size), 1, size));
}

NATIVE(void, freeThrough, jlong function, jlong block) { ((void (*)(void *))function)((void *)block); }

NATIVE(jint, fork, jint count) {
  pid_t child = fork();
  if (child == 0) {
    for (int i = 0; i < count; i++) free(by_malloc(1 << 20));
    _exit(7);
  }
  int status;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

NATIVE(jint, brokenPromises) {
  volatile size_t too_much = PTRDIFF_MAX;
  int broken = 0;
  errno = EDOM;
  free(by_malloc(4 << 10));
  broken += errno != EDOM;
  broken += by_malloc(too_much) != nullptr || errno != ENOMEM;
  try {
    by_new(too_much);
    broken++;
  } catch (const std::bad_alloc &) {
  }
  // Only for a caller in this library do these search its own dependencies.
  broken += dlsym(RTLD_DEFAULT, "by_malloc") != (void *)by_malloc;
  broken += dlsym(RTLD_NEXT, "__cxa_throw") == nullptr;
  return broken;
}

NATIVE(jlong, pvallocAddress) { return (jlong)&pvalloc; }

NATIVE(void, runPlugin, jstring path, jboolean deep, jboolean closes, jint count, jint size) {
  const char *name = env->GetStringUTFChars(path, nullptr);
  void *plugin = dlopen(name, RTLD_LAZY | (deep ? RTLD_DEEPBIND : 0));
  ((void (*)(int, int))dlsym(plugin, "plugin_leak"))(count, size);
  ((void (*)(int, int))dlsym(plugin, "plugin_churn"))(count, size);
  if (closes) dlclose(plugin);
  env->ReleaseStringUTFChars(path, name);
}

NATIVE(void, newArrays, jint count, jint size) {
  for (int i = 0; i < count; i++) env->DeleteLocalRef(env->NewIntArray(size / 4));
}
