// Tells which futex a thread sleeps on, which is how a wait for a pthread mutex shows from outside.
#include <sys/syscall.h>

#include "events.h"

// `sleep` holds the last answer, which stands for as long as the thread has not run. Its call's
// number is -1 unless the thread sleeps in a futex call.
int sw_futex_sleep(int index, int serial, struct sleep *sleep) {
  const struct slot *slot = &slots[index];
  pid_t tid = slot->tid;
  int64_t cpu_time = slot->serial == (uint32_t)serial ? thread_cpu_time(tid) : -1;
  if (cpu_time != sleep->cpu_time) {
    *sleep = (struct sleep){.cpu_time = cpu_time, .call.number = -1};
    uintptr_t java_thread = slot->java_thread;
    bool in_java = java_thread != 0 && (int64_t)read_word(java_thread + vm.state, 4) == vm.state_in_java;
    struct sample found;
    if (cpu_time >= 0 && !in_java && read_sleeper(tid, cpu_time, &found) && found.call.number == SYS_futex) {
      *sleep =
          (struct sleep){cpu_time, found.call, found.registers[REGISTER_SP], found.registers[REGISTER_PC]};
    }
  }
  return sleep->call.number == SYS_futex;
}
