// Hooks for the calls that open and close descriptors. Like the allocators' hooks, they hold nothing
// during the real call, allocate nothing, and only pass their calls on while no capture runs.
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "handles.h"

// Each is X(function, kind). A kind of NULL is that of the descriptor which was copied.
// clang-format off
#define RETURN_ONE(X) X(open, "file") X(open64, "file") X(__open_2, "file") X(__open64_2, "file") \
  X(openat, "file") X(openat64, "file") X(__openat_2, "file") X(__openat64_2, "file") \
  X(creat, "file") X(creat64, "file") X(mkstemp, "file") X(mkstemp64, "file") X(mkostemp, "file") \
  X(mkostemp64, "file") X(memfd_create, "file") X(shm_open, "file") X(socket, "socket") \
  X(accept, "socket") X(accept4, "socket") X(epoll_create, "epoll") X(epoll_create1, "epoll") \
  X(eventfd, "eventfd") X(timerfd_create, "timerfd") X(inotify_init, "inotify") \
  X(inotify_init1, "inotify") X(dup, NULL)
#define RETURN_STREAM(X) X(fopen, "file") X(fopen64, "file") X(tmpfile, "file") X(tmpfile64, "file") \
  X(popen, "pipe")
#define OTHERS(X) X(opendir, ) X(pipe, ) X(pipe2, ) X(socketpair, ) X(dup2, ) X(dup3, ) X(fcntl, ) \
  X(fcntl64, ) X(close, ) X(fclose, ) X(pclose, ) X(closedir, )
#define FUNCTIONS(X) RETURN_ONE(X) RETURN_STREAM(X) OTHERS(X)
// clang-format on

// None takes more than four words, so all are passed four, in the way that open and fcntl need.
typedef uintptr_t word;
typedef word function(word a, ...);
#define HOOK(name) static word hook_##name(word a, word b, word c, word d)
#define POINTER(name, kind) static function *real_##name;
FUNCTIONS(POINTER)

// By name, since the oldest glibc that the probe loads on lacks some.
__attribute__((constructor)) static void find_real_functions(void) {
#define FIND(name, kind) real_##name = (function *)dlsym(RTLD_DEFAULT, #name);
  FUNCTIONS(FIND)
}

// By descriptor; 0 unless it is followed. That is the kernel's usual upper limit.
enum { MAX_DESCRIPTORS = 1 << 20 };
static _Atomic uint32_t serials[MAX_DESCRIPTORS];

static bool listening(void) { return descriptor_handles.tap.listeners != 0; }

static bool is_open(int descriptor) {
  int saved_errno = errno;
  bool found = syscall(SYS_fcntl, descriptor, F_GETFD) >= 0;
  errno = saved_errno;
  return found;
}

// From the link in /proc, since fstat may wait for a file server. DescriptorCensus.java has the same names.
static const char *kind_of(int descriptor) {
  static const char *const KINDS[][2] = {{"/", "file"},
                                         {"socket:", "socket"},
                                         {"pipe:", "pipe"},
                                         {"anon_inode:[eventpoll]", "epoll"},
                                         {"anon_inode:[eventfd]", "eventfd"},
                                         {"anon_inode:[timerfd]", "timerfd"},
                                         {"anon_inode:inotify", "inotify"}};
  char path[32] = "/proc/self/fd/", target[32] = "";
  char *end = path + strlen(path);
  for (int left = descriptor / 10; left > 0; left /= 10) end++;
  for (int left = descriptor; *end == 0; left /= 10) *end-- = (char)('0' + left % 10);
  int saved_errno = errno;
  bool known = readlink(path, target, sizeof target - 1) > 0;
  errno = saved_errno;
  for (size_t i = 0; known && i < sizeof KINDS / sizeof *KINDS; i++) {
    if (strncmp(target, KINDS[i][0], strlen(KINDS[i][0])) == 0) return KINDS[i][1];
  }
  return "other";
}

// Before the real call, after which another thread may be given the same number.
static void closing(int descriptor) {
  if (descriptor >= 0 && descriptor < MAX_DESCRIPTORS && serials[descriptor] != 0 && handles_are_ours()) {
    serials[descriptor] = 0;
  }
}

static void opened(int descriptor, const char *kind) {
  if (descriptor < 0) return;
  if (!listening()) {
    closing(descriptor);  // If it is still followed, it was closed in a way that no hook sees.
  } else if (handles_are_ours()) {
    uint32_t serial = descriptor < MAX_DESCRIPTORS ? serials[descriptor] = handles_new_serial() : 0;
    handles_offer(&descriptor_handles, kind != NULL ? kind : kind_of(descriptor), (uint32_t)descriptor,
                  serial);
  }
}

static int descriptor_of(word stream) {
  int saved_errno = errno;
  int descriptor = stream == 0 ? -1 : fileno((FILE *)stream);
  errno = saved_errno;
  return descriptor;
}

#define HOOK_ONE(name, kind)               \
  HOOK(name) {                             \
    word result = real_##name(a, b, c, d); \
    opened((int)result, kind);             \
    return result;                         \
  }
RETURN_ONE(HOOK_ONE)

#define HOOK_STREAM(name, kind)            \
  HOOK(name) {                             \
    word stream = real_##name(a, b, c, d); \
    opened(descriptor_of(stream), kind);   \
    return stream;                         \
  }
RETURN_STREAM(HOOK_STREAM)

HOOK(opendir) {
  word folder = real_opendir(a, b, c, d);
  if (folder != 0) opened(dirfd((DIR *)folder), "file");
  return folder;
}

static word opened_pair(word result, word pair, const char *kind) {
  for (int i = 0; i < 2 && (int)result == 0; i++) opened(((const int *)pair)[i], kind);
  return result;
}

HOOK(pipe) { return opened_pair(real_pipe(a, b, c, d), a, "pipe"); }
HOOK(pipe2) { return opened_pair(real_pipe2(a, b, c, d), a, "pipe"); }
HOOK(socketpair) { return opened_pair(real_socketpair(a, b, c, d), d, "socket"); }

// A copy onto an open descriptor makes no new one. The JDK does that before it closes a socket.
static word copy_onto(function *real, word from, word onto, word flags, word unused) {
  bool is_new = listening() && !is_open((int)onto);
  word result = real(from, onto, flags, unused);
  if (is_new) opened((int)result, NULL);
  return result;
}

HOOK(dup2) { return copy_onto(real_dup2, a, b, c, d); }
HOOK(dup3) { return copy_onto(real_dup3, a, b, c, d); }

static word controlled(word result, word command) {
  if ((int)command == F_DUPFD || (int)command == F_DUPFD_CLOEXEC) opened((int)result, NULL);
  return result;
}

HOOK(fcntl) { return controlled(real_fcntl(a, b, c, d), b); }
HOOK(fcntl64) { return controlled(real_fcntl64(a, b, c, d), b); }

#define HOOK_CLOSE(name, descriptor) \
  HOOK(name) {                       \
    closing(descriptor);             \
    return real_##name(a, b, c, d);  \
  }
HOOK_CLOSE(close, (int)a)
HOOK_CLOSE(fclose, descriptor_of(a))
HOOK_CLOSE(pclose, descriptor_of(a))
HOOK_CLOSE(closedir, a == 0 ? -1 : dirfd((DIR *)a))

static bool prepare(void) {
#define ONE(name, kind) +1
  static struct import table[0 FUNCTIONS(ONE)];
  if (table[0].name == NULL) {
    struct import *next = table;
#define ADD(name, kind) *next++ = (struct import){#name, hook_##name, real_##name};
    FUNCTIONS(ADD)
    imports_define(IMPORTS_DESCRIPTORS, table, (size_t)(next - table));
  }
  return true;
}

// The kernel is asked too, since close_range and a raw system call pass no hook.
static bool is_live(uint32_t descriptor, uint32_t serial) {
  return descriptor < MAX_DESCRIPTORS && serials[descriptor] == serial && is_open((int)descriptor);
}

struct handles descriptor_handles = {.group = IMPORTS_DESCRIPTORS, .prepare = prepare, .is_live = is_live};
