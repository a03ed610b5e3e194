// Makes the copy, passes orders to it, and ends it.
#include <errno.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "copy.h"

// Results other than these are minus an errno.
enum { NOT_READABLE = 0, DONE = 1, COPY_GONE = -1000, NO_SAFEPOINT = -1001, ENDED_BY_SIGNAL = 100 };
enum { PATIENCE_SECONDS = 30, SOCKET_BYTES = 1 << 20 };

static const void *_Atomic copy_owner;
static struct copy_plan copy_plan;
static int sockets[2];
static pid_t child;  // or minus an errno

// Not fork, which runs the application's handlers. With no signal for its end, the application
// hears nothing of the child, and its own calls to wait do not find it.
static void make_child(void) {
  uint64_t all = UINT64_MAX, before;
  pid_t parent = (pid_t)syscall(SYS_getpid);
  syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, &before, sizeof all);
  pid_t made = (pid_t)syscall(SYS_clone, 0, 0, 0, 0, 0);
  if (made == 0) copy_serve(sockets[1], parent, &copy_plan);
  child = made < 0 ? -errno : made;
  syscall(SYS_rt_sigprocmask, SIG_SETMASK, &before, NULL, sizeof all);
}

static int64_t freeze(uintptr_t state_address) {
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0) return -errno;
  setsockopt(sockets[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = PATIENCE_SECONDS},
             sizeof(struct timeval));
  setsockopt(sockets[1], SOL_SOCKET, SO_SNDBUF, &(int){SOCKET_BYTES}, sizeof(int));
  child = NO_SAFEPOINT;
  int64_t pause = run_at_safepoint(state_address, make_child);
  close(sockets[1]);
  if (child < 0) close(sockets[0]);
  return child < 0 ? child : pause;
}

int64_t sw_copy_freeze(const void *owner, uintptr_t state_address, const struct copy_plan *plan) {
  const void *nobody = NULL;
  if (!atomic_compare_exchange_strong(&copy_owner, &nobody, owner)) return -EBUSY;
  copy_plan = *plan;
  for (struct gauge *gauge = copy_plan.gauges; gauge < copy_plan.gauges + 2; gauge++) {
    gauge->path[sizeof gauge->path - 1] = gauge->label[sizeof gauge->label - 1] = 0;
  }
  int64_t result = freeze(state_address);
  if (result < 0) copy_owner = NULL;
  return result;
}

static bool receive(char *into, size_t length) {
  while (length > 0) {
    ssize_t count = recv(sockets[0], into, length, MSG_WAITALL);
    if (count == 0 || (count < 0 && errno != EINTR)) return false;
    into += count < 0 ? 0 : count;
    length -= count < 0 ? 0 : (size_t)count;
  }
  return true;
}

static int64_t ask(const void *owner, struct order order, void *into) {
  if (copy_owner != owner) return COPY_GONE;
  char worked;
  if (send(sockets[0], &order, sizeof order, MSG_NOSIGNAL | MSG_DONTWAIT) == sizeof order &&
      receive(into, into == NULL ? 0 : order.length) && receive(&worked, 1)) {
    return worked ? DONE : NOT_READABLE;
  }
  // A late answer must not pass for that to the next order.
  shutdown(sockets[0], SHUT_RDWR);
  return COPY_GONE;
}

int64_t sw_copy_read(const void *owner, uintptr_t address, void *into, size_t length) {
  return ask(owner, (struct order){ORDER_READ, address, length}, into);
}

int64_t sw_copy_drop(const void *owner, uintptr_t address, size_t length) {
  return ask(owner, (struct order){ORDER_DROP, address, length}, NULL);
}

// Returns the child's exit code.
int64_t sw_copy_end(const void *owner) {
  if (copy_owner != owner) return COPY_GONE;
  int status = 0;
  // Its id is safe to use only while nobody has waited for it.
  pid_t ended = waitpid(child, &status, (int)(__WCLONE | WNOHANG));
  if (ended == 0) kill(child, SIGKILL);
  while (ended == 0 && waitpid(child, &status, (int)__WCLONE) < 0 && errno == EINTR) continue;
  close(sockets[0]);
  copy_owner = NULL;
  return WIFEXITED(status) ? WEXITSTATUS(status) : ENDED_BY_SIGNAL;
}
