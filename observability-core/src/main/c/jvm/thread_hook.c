// Sees the VM's threads start and end, with no JVMTI. Each stores its Thread under a pthread key when
// it starts or attaches, and clears that when it ends, so libjvm's import of that function is replaced.
#include <errno.h>
#include <string.h>

#include "../events/modules.h"

typedef int setter(pthread_key_t key, const void *value);

static setter *_Atomic next;  // what the import led to before, which may be another tool's hook
static _Atomic bool following;
static void **import;

// Another tool has put its hook over ours, and may call ours. Ours must then never call that one.
static bool covered;

static void on_start(uintptr_t vm_thread) {
  struct slot *slot = threads_register(sw_current_tid());
  if (slot == NULL) return;
  java_thread_tie(slot, vm_thread);
  if (slot->born_in != 0) slot->cpu_at_start = thread_cpu_time(slot->tid);
}

// Its id stays, so that its last samples keep its name.
static void on_end(void) {
  struct slot *slot = threads_find(sw_current_tid());
  if (slot == NULL) return;
  slot->vm_thread = slot->java_thread = 0;
  brief_thread_ends(slot);
}

static int hook(pthread_key_t key, const void *value) {
  bool changes = following && key == java.thread_key && pthread_getspecific(key) != value;
  int error = next(key, value);
  if (changes) {
    int saved_errno = errno;
    value == NULL ? on_end() : on_start((uintptr_t)value);
    errno = saved_errno;
  }
  return error;
}

static void **find_import(const struct module *module) {
  for (int table = 0; table < 2; table++) {
    for (const ElfW(Rela) *at = module->relocations[table].first; at < module->relocations[table].end; at++) {
      if (strcmp(module->strings + module->symbols[ELF64_R_SYM(at->r_info)].st_name, "pthread_setspecific") ==
          0) {
        return (void **)(module->info->dlpi_addr + at->r_offset);
      }
    }
  }
  return NULL;
}

static void patch(const struct module *module) {
  void *current = *import;
  covered &= current != (void *)pthread_setspecific;
  if (!following) {
    covered |= next != NULL && !module_replace(module, import, hook, next) && current != (void *)next;
  } else if (current != (void *)hook && !covered) {
    next = (setter *)current;
    module_replace(module, import, current, hook);
  }
}

// The loader's lock also orders this with the other hooks, which change the same pages' protection.
static int visit(struct dl_phdr_info *info, size_t size, void *unused) {
  (void)size, (void)unused;
  struct module module;
  if (!module_contains(info, (void *)vm.libjvm_code, PF_X) || !module_read(&module, info)) return 0;
  if (import == NULL) import = find_import(&module);
  if (import != NULL) patch(&module);
  return 1;
}

void thread_hook_follow(bool follow) {
  if (vm.anchor != 0 && following != follow) {
    following = follow;
    dl_iterate_phdr(visit, NULL);
  }
}

bool thread_hook_intact(void) {
  return vm.anchor == 0 || (import != NULL && *(void *volatile *)import == (void *)hook);
}
