// Hands a step to the libunwind of its processor, one step at a time.
#include "unwinder.h"

__attribute__((visibility("hidden"))) extern const struct unwinder __start_unwinders[], __stop_unwinders[];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static const struct unwinder *unwinder_of(const struct step *step) {
  for (const struct unwinder *at = __start_unwinders; at < __stop_unwinders; at++) {
    if (at->elf_machine == step->elf_machine) return at;
  }
  return NULL;
}

EXPORT int sw_unwind_step(struct step *step) {
  const struct unwinder *unwinder = unwinder_of(step);
  step->missing = step->function_start = step->function_end = 0;
  pthread_mutex_lock(&lock);
  enum result result = unwinder == NULL ? FAILED : unwinder->step(step);
  pthread_mutex_unlock(&lock);
  return result;
}

EXPORT uint64_t sw_unwind_pc(struct step *step) {
  const struct unwinder *unwinder = unwinder_of(step);
  pthread_mutex_lock(&lock);
  uint64_t pc = unwinder == NULL ? 0 : unwinder->pc(step);
  pthread_mutex_unlock(&lock);
  return pc;
}
