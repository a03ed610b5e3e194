// The child has one thread, and other threads may have held any lock when it was made. So it makes
// system calls and nothing else.
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "copy.h"

enum { SYS_CLOSE_RANGE = 436, MOST_DESCRIPTORS = 1 << 20 };
enum { WATCH_MILLIS = 3, PATIENCE_MILLIS = 60 * 1000, GAUGES = 2 };

static struct {
  int file;
  const char *label;
  int64_t ceiling;
} watched[GAUGES];
static int64_t next_look;
static char text[16384];

static _Noreturn void leave(enum copy_exit code) {
  for (;;) syscall(SYS_exit_group, code);
}

static void close_all_but(int kept) {
  if ((kept == 0 || syscall(SYS_CLOSE_RANGE, 0, kept - 1, 0) == 0) &&
      syscall(SYS_CLOSE_RANGE, kept + 1, ~0U, 0) == 0) {
    return;
  }
  struct rlimit limit = {0};
  getrlimit(RLIMIT_NOFILE, &limit);
  for (int file = 0; file < MOST_DESCRIPTORS && (rlim_t)file < limit.rlim_max; file++) {
    if (file != kept) syscall(SYS_close, file);
  }
}

// A shared mapping would keep its file, and a lock on it, alive. A line begins "start-end rw-s".
static void unmap_shared(void) {
  int maps = open("/proc/self/maps", O_RDONLY);
  uintptr_t range[2] = {0};
  int field = 0;
  char previous = 0;
  for (ssize_t count; (count = read(maps, text, sizeof text)) > 0;) {
    for (const char *at = text; at < text + count; previous = *at++) {
      if (*at == '\n') {
        field = 0;
        range[0] = range[1] = 0;
      } else if (field < 2 && *at != '-' && *at != ' ') {
        range[field] = range[field] << 4 | (uintptr_t)(*at <= '9' ? *at - '0' : *at - 'a' + 10);
      } else if (field < 2 || (field == 2 && *at == ' ')) {
        if (field++ == 2 && previous == 's') syscall(SYS_munmap, range[0], range[1] - range[0]);
      }
    }
  }
  close(maps);
}

// The number after a label that begins a line; -1 if there is none.
static int64_t read_gauge(int file, const char *label) {
  text[0] = '\n';
  ssize_t count = pread(file, text + 1, sizeof text - 2, 0);
  text[count < 0 ? 1 : count + 1] = 0;
  const char *at = strstr(text, label);
  if (at == NULL) return -1;
  int64_t value = 0;
  for (at += strlen(label); *at == ' ' || (*at >= '0' && *at <= '9'); at++) {
    if (*at != ' ') value = value * 10 + (*at - '0');
  }
  return value;
}

static void open_gauges(const struct copy_plan *plan) {
  for (int i = 0; i < GAUGES; i++) {
    const struct gauge *gauge = &plan->gauges[i];
    if (*gauge->path == 0) continue;
    watched[i].file = open(gauge->path, O_RDONLY);
    watched[i].label = gauge->label;
    int64_t now = read_gauge(watched[i].file, gauge->label);
    if (now < 0) leave(EXIT_CANNOT_WATCH);
    watched[i].ceiling = now + gauge->allowance;
  }
}

// The reader may be slow or stopped, so it is the child that watches.
static void watch(void) {
  if (monotonic_time() < next_look) return;
  for (int i = 0; i < GAUGES; i++) {
    if (watched[i].label != NULL && read_gauge(watched[i].file, watched[i].label) > watched[i].ceiling) {
      leave(EXIT_SHORT_OF_MEMORY);
    }
  }
  next_look = monotonic_time() + (WATCH_MILLIS - 1) * MILLISECOND;
}

// Returns how many bytes were left when it met memory that cannot be read.
static size_t transfer(int socket, short event, char *bytes, size_t length) {
  int64_t deadline = monotonic_time() + PATIENCE_MILLIS * MILLISECOND;
  while (length > 0) {
    watch();
    ssize_t count = event == POLLIN ? recv(socket, bytes, length, MSG_DONTWAIT)
                                    : send(socket, bytes, length, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count > 0) {
      bytes += count;
      length -= (size_t)count;
    } else if (count < 0 && errno == EFAULT) {
      break;
    } else if (count == 0 || errno != EAGAIN || monotonic_time() > deadline) {
      leave(EXIT_READER_GONE);
    } else {
      poll(&(struct pollfd){.fd = socket, .events = event}, 1, WATCH_MILLIS);
    }
  }
  return length;
}

static bool obey(int socket, const struct order *order) {
  if (order->kind == ORDER_DROP) return madvise((void *)order->address, order->length, MADV_DONTNEED) == 0;
  size_t left = transfer(socket, POLLOUT, (char *)order->address, order->length);
  for (size_t filler = left, count; filler > 0; filler -= count) {
    count = filler < sizeof text ? filler : sizeof text;
    transfer(socket, POLLOUT, text, count);
  }
  return left == 0;
}

void copy_serve(int socket, pid_t parent, const struct copy_plan *plan) {
  close_all_but(socket);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_SET_NAME, "stackweave-copy");
  if (syscall(SYS_getppid) != parent || chdir("/") != 0) leave(EXIT_READER_GONE);
  open_gauges(plan);
  // Should memory run out all the same, the kernel is to choose this process.
  int score = open("/proc/self/oom_score_adj", O_WRONLY);
  syscall(SYS_write, score, "1000", 4);
  close(score);
  unmap_shared();
  for (;;) {
    struct order order;
    transfer(socket, POLLIN, (char *)&order, sizeof order);
    char worked = (char)obey(socket, &order);
    transfer(socket, POLLOUT, &worked, 1);
  }
}
