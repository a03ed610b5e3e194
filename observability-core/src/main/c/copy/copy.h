// A frozen copy of the JVM: a child process, made at a safepoint, that only hands out its memory.
// FrozenCopy.java is the other end.
#pragma once
#include "../probe.h"

// The child ends once a number in a file of the kernel's has grown by more than an allowance.
struct gauge {
  char path[480], label[24];
  int64_t allowance;
};

struct copy_plan {
  struct gauge gauges[2];  // of the container, and of the machine
};

enum order_kind { ORDER_READ, ORDER_DROP };

// A read is answered by as many bytes as were asked for. Each order is then answered by one byte,
// which says whether it worked.
struct order {
  int64_t kind;
  uint64_t address, length;
};

enum copy_exit { EXIT_READER_GONE, EXIT_SHORT_OF_MEMORY, EXIT_CANNOT_WATCH };

// child.c: all that the child ever does.
_Noreturn void copy_serve(int socket, pid_t parent, const struct copy_plan *plan);

// safepoint.c: has the VM's own thread call the action while all Java threads stand still. Returns
// for how long they did, or -1. Without the address of the VM's safepoint state it needs JVMTI.
int64_t run_at_safepoint(uintptr_t state_address, void (*action)(void));

// parent.c: there is one copy at a time, and only its owner may use it.
int64_t sw_copy_freeze(const void *owner, uintptr_t state_address, const struct copy_plan *plan);
int64_t sw_copy_read(const void *owner, uintptr_t address, void *into, size_t length);
int64_t sw_copy_drop(const void *owner, uintptr_t address, size_t length);
int64_t sw_copy_end(const void *owner);
