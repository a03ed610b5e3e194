// Points the modules' imports at hooks, and back. An import is only replaced if it leads to the very
// function that the hook calls, so a module behaves the same with and without.
#include <string.h>
#include <sys/auxv.h>

#include "modules.h"

// What a library that brings its own allocator exports.
static const char *const OWN_ALLOCATORS[] = {"malloc",    "je_malloc", "_rjem_malloc", "mallocx",
                                             "mi_malloc", "tc_malloc", "rpmalloc",     "dlmalloc"};

// Taken inside the loader's lock only, since a thread that holds that one may call a hook.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic unsigned attached;  // a bit for each group
static unsigned groups_of_pass;
static struct { const struct import *first, *end; } tables[IMPORT_GROUPS];
static const void *allocator;
_Atomic bool allocator_is_glibc;

// How far the last pass came, and the loader's counts at the time.
static size_t modules_done;
static _Atomic uint64_t loads_done;
static uint64_t unloads_done;

static char unseen[2048];  // file names, each followed by a newline

struct pass {
  unsigned adds, restores;  // groups
  bool is_last;             // a module that is still unfinished has not been seen
  size_t index, first_unfinished;
  bool after_probe;
};

static void note_unseen(const struct dl_phdr_info *info) {
  const char *slash = strrchr(info->dlpi_name, '/');
  const char *name = slash != NULL ? slash + 1 : *info->dlpi_name != 0 ? info->dlpi_name : "the program";
  size_t used = strlen(unseen), length = strlen(name);
  for (const char *line = unseen; *line != 0; line = strchr(line, '\n') + 1) {
    if (strncmp(line, name, length) == 0 && line[length] == '\n') return;
  }
  if (used + length + 2 <= sizeof unseen) {
    memcpy(unseen + used, name, length);
    memcpy(unseen + used + length, "\n", 2);
  }
}

static const struct import *import_named(const char *name) {
  for (unsigned left = groups_of_pass; left != 0; left &= left - 1) {
    int group = __builtin_ctz(left);
    for (const struct import *at = tables[group].first; at < tables[group].end; at++) {
      if (at->name[0] == name[0] && at->real != NULL && strcmp(at->name, name) == 0) return at;
    }
  }
  return NULL;
}

static void *swap_for(enum import_group group, void *function, bool restores) {
  for (const struct import *at = tables[group].first; at < tables[group].end; at++) {
    if (function == (restores ? at->hook : at->real)) return restores ? at->real : at->hook;
  }
  return function;
}

static bool has_own_allocator(const struct module *module) {
  for (size_t i = 0; i < sizeof OWN_ALLOCATORS / sizeof *OWN_ALLOCATORS; i++) {
    if (module_defines(module, OWN_ALLOCATORS[i])) return true;
  }
  return false;
}

// An import may lead to another tool's hook, which async-profiler leaves behind for good. That stays,
// so the tool goes on working. It has saved the real function's address somewhere in its own data,
// and that word is pointed at our hook, like an import.
struct other_tool {
  const void *hook;
  bool restores;
  bool leads_to_us;
};

// The last one that this pass has met, since nearly every module leads to the same.
static struct dl_phdr_info last_tool;
static bool last_tool_leads_to_us;

static bool swap_saved_addresses(const struct module *module, const ElfW(Phdr) * segment, bool restores) {
  enum { WORDS = 512, MAX_DATA_BYTES = 16 << 20 };
  bool has_hook = false;
  void **at = (void **)((module->info->dlpi_addr + segment->p_vaddr + 7) & -8), *words[WORDS];
  void **end = at + (segment->p_memsz < MAX_DATA_BYTES ? segment->p_memsz : MAX_DATA_BYTES) / sizeof *at;
  for (; at < end; at += WORDS) {
    size_t count =
        read_memory(words, (uintptr_t)at, sizeof *at * (end - at < WORDS ? (size_t)(end - at) : WORDS));
    for (size_t i = 0; i < count / sizeof *at; i++) {
      if (words[i] == NULL) continue;
      void *wanted = swap_for(IMPORTS_ALLOCATORS, words[i], restores);
      has_hook |= wanted != words[i] ? module_replace(module, at + i, words[i], wanted)
                                     : swap_for(IMPORTS_ALLOCATORS, wanted, true) != wanted;
    }
  }
  return has_hook;
}

static int visit_other_tool(struct dl_phdr_info *info, size_t size, void *data) {
  (void)size;
  struct other_tool *tool = data;
  struct module module;
  if (!module_contains(info, tool->hook, PF_X)) return 0;
  if (!module_contains(info, &lock, 0) && !module_contains(info, allocator, 0) &&
      module_read(&module, info) && !has_own_allocator(&module) &&
      !module_defines(&module, "__libc_start_main")) {
    for (const ElfW(Phdr) *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum;
         segment++) {
      if (segment->p_type == PT_LOAD && segment->p_flags & PF_W) {
        tool->leads_to_us |= swap_saved_addresses(&module, segment, tool->restores);
      }
    }
  }
  last_tool = (struct dl_phdr_info){
      .dlpi_addr = info->dlpi_addr, .dlpi_phdr = info->dlpi_phdr, .dlpi_phnum = info->dlpi_phnum};
  last_tool_leads_to_us = tool->leads_to_us;
  return 1;
}

// Returns whether calls of that hook will come to ours.
static bool follow_other_hook(const void *hook, bool restores) {
  if (module_contains(&last_tool, hook, PF_X)) return last_tool_leads_to_us;
  struct other_tool tool = {hook, restores, false};
  dl_iterate_phdr(visit_other_tool, &tool);
  return tool.leads_to_us;
}

// What patching one module found.
struct findings {
  bool takes_pages, takes_blocks, escapes, has_unbound, unfinished, has_other_hook;
};

enum task { FIND_OTHER_HOOK, PATCH_BOUND, PATCH_UNBOUND, RESTORE };

// A call that has not been made yet leads to a stub in its own module, which asks the loader.
static bool is_unbound(const struct module *module, const ElfW(Sym) * symbol, const void *value) {
  return module_contains(module->info, value, PF_X) && ELF64_ST_VISIBILITY(symbol->st_other) == STV_DEFAULT &&
         (symbol->st_shndx == SHN_UNDEF ||
          (!module->symbolic && (uintptr_t)value != module->info->dlpi_addr + symbol->st_value));
}

static void patch_slot(const struct module *module, const ElfW(Rela) * relocation,
                       const struct import *import, enum task task, struct findings *found) {
  void **slot = (void **)(module->info->dlpi_addr + relocation->r_offset);
  void *value = *(void *volatile *)slot;
  bool takes_blocks = strstr(import->name, "alloc") != NULL || strcmp(import->name, "free") == 0;
  bool leads_outside = !module_contains(module->info, value, 0);
  bool is_from_file =
      leads_outside && module_contains(module->info, (char *)value + module->info->dlpi_addr, 0);
  if (takes_blocks && leads_outside && !is_from_file && value != import->real && value != import->hook &&
      ELF64_R_TYPE(relocation->r_info) != RELOCATION_ABSOLUTE && follow_other_hook(value, task == RESTORE)) {
    found->has_other_hook = true;
  } else if (task == FIND_OTHER_HOOK || task == RESTORE || value == import->hook) {
    if (task == RESTORE && value == import->hook) module_replace(module, slot, value, import->real);
  } else if (value == import->real) {
    found->escapes |= !module_replace(module, slot, value, import->hook);
  } else if (ELF64_R_TYPE(relocation->r_info) != RELOCATION_JUMP_SLOT) {
    // The module has stored something else there, or the loader has not come to it.
  } else if (is_unbound(module, &module->symbols[ELF64_R_SYM(relocation->r_info)], value)) {
    found->has_unbound = true;
    // If it fails, the loader has bound it meanwhile.
    if (task == PATCH_UNBOUND) found->unfinished |= !module_replace(module, slot, value, import->hook);
  } else if (is_from_file) {
    found->unfinished = true;
  } else {
    found->escapes |= takes_blocks;
  }
}

static struct findings visit_slots(const struct module *module, enum task task) {
  struct findings found = {0};
  for (int table = 0; table < 2; table++) {
    for (const ElfW(Rela) *at = module->relocations[table].first; at < module->relocations[table].end; at++) {
      unsigned type = ELF64_R_TYPE(at->r_info);
      if (at->r_addend != 0 || at->r_offset % sizeof(void *) != 0 ||
          (type != RELOCATION_JUMP_SLOT && type != RELOCATION_GLOB_DAT && type != RELOCATION_ABSOLUTE)) {
        continue;
      }
      const char *name = module->strings + module->symbols[ELF64_R_SYM(at->r_info)].st_name;
      found.takes_pages |= strcmp(name, "sbrk") == 0 || strncmp(name, "mmap", 4) == 0;
      found.takes_blocks |= strstr(name, "alloc") != NULL || strncmp(name, "_Zn", 3) == 0;
      const struct import *import = import_named(name);
      if (import != NULL &&
          module_contains(module->info, (void *)(module->info->dlpi_addr + at->r_offset), PF_W)) {
        patch_slot(module, at, import, task, &found);
      }
    }
  }
  return found;
}

// Returns false if the loader has not finished with it.
static bool patch(const struct module *module, bool after_probe) {
  // A module is listed before it is relocated. The loader's last step makes its RELRO pages read-only,
  // and a write just then would crash. The modules that came before the probe are long finished,
  // and so is one that another tool has hooked and left writable.
  if (after_probe && module->relro_end > module->relro_start && access_of(module->relro_start) != READ_ONLY &&
      !visit_slots(module, FIND_OTHER_HOOK).has_other_hook) {
    return false;
  }
  bool is_libc = module_defines(module, "__libc_start_main");
  if (module_contains(module->info, allocator, 0))
    allocator_is_glibc = module_defines(module, "gnu_get_libc_version");
  // A preloaded allocator's own calls would count each block twice.
  if (!is_libc && module_contains(module->info, allocator, 0)) return true;
  struct findings found = visit_slots(module, PATCH_BOUND);
  if (found.has_unbound && !found.unfinished && !found.escapes) {
    // Otherwise a later pass sees where the loader has bound them.
    found.unfinished = true;
    if (module_binds_globally(module)) found = visit_slots(module, PATCH_UNBOUND);
  }
  if (!is_libc &&
      (found.escapes || has_own_allocator(module) || (found.takes_pages && !found.takes_blocks))) {
    note_unseen(module->info);
  }
  return !found.unfinished;
}

static int visit(struct dl_phdr_info *info, size_t size, void *data) {
  (void)size;
  struct pass *pass = data;
  size_t index = pass->index++;
  bool is_probe = module_contains(info, &lock, 0);
  pass->after_probe |= is_probe;
  struct module module;
  // The loader itself allocates in places where nothing else may run.
  bool is_loader = info->dlpi_addr != 0 && info->dlpi_addr == getauxval(AT_BASE);
  if (index < modules_done || is_probe || is_loader || !module_read(&module, info)) return 0;
  if (pass->restores) {
    visit_slots(&module, RESTORE);
  } else if (!patch(&module, pass->after_probe)) {
    if (index < pass->first_unfinished) pass->first_unfinished = index;
    if (pass->is_last) note_unseen(info);
  }
  return 0;
}

// Runs inside an outer dl_iterate_phdr, whose lock may be taken again.
static int run_pass(struct dl_phdr_info *info, size_t size, void *data) {
  (void)size;
  struct pass *pass = data;
  pthread_mutex_lock(&lock);
  attached |= pass->adds;
  if (pass->adds & 1u << IMPORTS_ALLOCATORS) unseen[0] = 0;
  if (attached) {
    if (pass->restores && (attached & ~pass->restores) == 1u << IMPORTS_LOOKUP) pass->restores = attached;
    groups_of_pass = pass->restores ? pass->restores : attached;
    if (pass->adds || pass->restores || info->dlpi_subs != unloads_done) modules_done = 0;
    last_tool.dlpi_phnum = 0;
    dl_iterate_phdr(visit, pass);
    bool finished = pass->first_unfinished == SIZE_MAX;
    modules_done = pass->restores ? 0 : finished ? pass->index : pass->first_unfinished;
    unloads_done = info->dlpi_subs;
    loads_done = finished && !pass->restores ? info->dlpi_adds : 0;
    attached &= ~pass->restores;
  }
  pthread_mutex_unlock(&lock);
  return 1;
}

void imports_follow(void) {
  const volatile uint64_t *loads = (void *)vm.stamp_addresses[STAMP_LIBRARIES];
  if (attached && (loads == NULL || *loads != loads_done)) {
    dl_iterate_phdr(run_pass, &(struct pass){.first_unfinished = SIZE_MAX});
  }
}

void imports_define(enum import_group group, const struct import *table, size_t count) {
  tables[group].first = table;
  tables[group].end = table + count;
}

void imports_set_allocator(const void *code) { allocator = code; }

void imports_attach(enum import_group group) {
  unsigned adds = 1u << group | 1u << IMPORTS_LOOKUP;
  dl_iterate_phdr(run_pass, &(struct pass){.adds = adds, .first_unfinished = SIZE_MAX});
}

void imports_detach(enum import_group group) {
  dl_iterate_phdr(run_pass, &(struct pass){.restores = 1u << group, .first_unfinished = SIZE_MAX});
}

// dlsym's hook is left out: it would answer in the name of whoever stored its address.
void *imports_hook_for(void *function) {
  for (unsigned left = attached & ~(1u << IMPORTS_LOOKUP); function != NULL && left != 0; left &= left - 1) {
    function = swap_for(__builtin_ctz(left), function, false);
  }
  return function;
}

void imports_disown(void) { attached = 0; }

static int holds_both(struct dl_phdr_info *info, size_t size, void *data) {
  (void)size;
  const void **addresses = data;
  return module_contains(info, addresses[0], 0) && module_contains(info, addresses[1], 0);
}

bool in_one_module(const void *one, const void *other) {
  return dl_iterate_phdr(holds_both, (const void *[]){one, other});
}

void sw_native_follow(void) { imports_follow(); }

struct listing {
  char *into;
  size_t length;
};

static int list_unseen(struct dl_phdr_info *info, size_t size, void *data) {
  struct listing *listing = data;
  run_pass(info, size, &(struct pass){.is_last = true, .first_unfinished = SIZE_MAX});
  pthread_mutex_lock(&lock);
  listing->length = strnlen(unseen, listing->length);
  memcpy(listing->into, unseen, listing->length);
  pthread_mutex_unlock(&lock);
  return 1;
}

int sw_native_unseen(char *into, int capacity) {
  struct listing listing = {into, (size_t)capacity};
  dl_iterate_phdr(list_unseen, &listing);
  return (int)listing.length;
}
