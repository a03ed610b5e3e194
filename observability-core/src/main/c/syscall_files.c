// Keeps a few threads' "syscall" files open. The JVM's periodic threads wake between any two passes
// of a wall profile, and opening the file anew costs more than reading it.
#include <sys/resource.h>
#include <unistd.h>

#include "probe.h"

enum { KEPT_FILES = 4 };

// A thread that has slept so long gives up its place.
static const int64_t LONGEST_IDLE = 2 * SECOND;

static struct kept_file {
  pid_t tid;  // 0 when free
  int file;
  int64_t used_at;
} kept[KEPT_FILES];

static void release(struct kept_file *one) {
  if (one->tid != 0) close(one->file);
  one->tid = 0;
}

// The kernel gives out the lowest free number, so all those below it are in use.
static bool descriptors_abound(int newest) {
  struct rlimit limit;
  return getrlimit(RLIMIT_NOFILE, &limit) == 0 && (rlim_t)newest < limit.rlim_cur / 2;
}

static struct kept_file *find_or_open(pid_t tid, int64_t now) {
  struct kept_file *idle = NULL;
  for (struct kept_file *one = kept; one < kept + KEPT_FILES; one++) {
    if (one->tid == tid) return one;
    if (one->tid == 0 || now - one->used_at > LONGEST_IDLE) idle = one;
  }
  if (idle == NULL) return NULL;
  release(idle);
  idle->file = open_task_file(tid, "syscall");
  if (idle->file < 0) return NULL;
  idle->tid = tid;
  if (!descriptors_abound(idle->file)) release(idle);
  return idle->tid == 0 ? NULL : idle;
}

// The file of a thread that has ended gives an error, even if a new thread has its id.
bool syscall_files_read(pid_t tid, char *text, size_t size) {
  int64_t now = monotonic_time();
  struct kept_file *one = find_or_open(tid, now);
  if (one == NULL) return false;
  ssize_t length = pread(one->file, text, size - 1, 0);
  if (length <= 0) {
    release(one);
    return false;
  }
  text[length] = 0;
  one->used_at = now;
  return true;
}

void syscall_files_release(void) {
  for (int i = 0; i < KEPT_FILES; i++) release(&kept[i]);
}
