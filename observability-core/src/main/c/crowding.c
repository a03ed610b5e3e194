// Among hundreds of busy threads, ours get a hundredth of a core, and a result comes half a minute
// late. The work is the same whenever it is done, so where the process may, it is done first.
#include <fcntl.h>
#include <sched.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "probe.h"

enum { CROWD_PER_CORE = 16, MOST_URGENT = -20 };

// The file reads "0.50 0.40 0.30 3/400 1234", of which 3 threads are runnable now.
EXPORT int sw_crowded(void) {
  static _Atomic long cores;
  char text[128];
  int file = open("/proc/loadavg", O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  ssize_t length = read(file, text, sizeof text - 1);
  close(file);
  text[length < 0 ? 0 : length] = 0;
  const char *runnable = strchr(text, '/');
  if (runnable == NULL) return false;
  while (runnable > text && runnable[-1] != ' ') runnable--;
  if (cores <= 0) cores = sysconf(_SC_NPROCESSORS_ONLN);
  return parse_number(&runnable) > (uint64_t)(CROWD_PER_CORE * cores);
}

EXPORT void sw_hurry(int hurry) {
  int nice = hurry ? MOST_URGENT : getpriority(PRIO_PROCESS, (id_t)getpid());
  if (setpriority(PRIO_PROCESS, (id_t)sw_current_tid(), nice) == 0 && sched_getscheduler(0) == SCHED_OTHER) {
    // Threads that this one starts must not inherit the priority.
    sched_setscheduler(0, SCHED_OTHER | SCHED_RESET_ON_FORK, &(struct sched_param){0});
  }
}
