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
static _Atomic bool attached;
static const struct import *imports;
static size_t import_count;
static const void *allocator;

// How far the last pass came, and the loader's counts at the time.
static size_t modules_done;
static _Atomic uint64_t loads_done;
static uint64_t unloads_done;

static char unseen[2048];  // file names, each followed by a newline

struct pass {
  bool restores;
  bool is_last;  // a module that is still unfinished has not been seen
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
  for (const struct import *import = imports; import < imports + import_count; import++) {
    if (import->name[0] == name[0] && import->real != NULL && strcmp(import->name, name) == 0) return import;
  }
  return NULL;
}

// What patching one module found.
struct findings {
  bool takes_pages, takes_blocks, escapes, has_unbound, unfinished;
};

enum task { PATCH_BOUND, PATCH_UNBOUND, RESTORE };

// A call that has not been made yet leads to a stub in its own module, which asks the loader.
static bool is_unbound(const struct module *module, const ElfW(Sym) *symbol, const void *value) {
  return module_contains(module->info, value, PF_X) && ELF64_ST_VISIBILITY(symbol->st_other) == STV_DEFAULT &&
         (symbol->st_shndx == SHN_UNDEF ||
          (!module->symbolic && (uintptr_t)value != module->info->dlpi_addr + symbol->st_value));
}

static void patch_slot(const struct module *module, const ElfW(Rela) *relocation,
                       const struct import *import, enum task task, struct findings *found) {
  void **slot = (void **)(module->info->dlpi_addr + relocation->r_offset);
  void *value = *(void *volatile *)slot;
  if (task == RESTORE || value == import->hook) {
    if (task == RESTORE && value == import->hook) module_replace(module, slot, value, import->real);
  } else if (value == import->real) {
    found->escapes |= !module_replace(module, slot, value, import->hook);
  } else if (ELF64_R_TYPE(relocation->r_info) != RELOCATION_JUMP_SLOT) {
    // The module has stored something else there, or the loader has not come to it.
  } else if (is_unbound(module, &module->symbols[ELF64_R_SYM(relocation->r_info)], value)) {
    found->has_unbound = true;
    // If it fails, the loader has bound it meanwhile.
    if (task == PATCH_UNBOUND) found->unfinished |= !module_replace(module, slot, value, import->hook);
  } else if (!module_contains(module->info, value, 0) &&
             module_contains(module->info, (char *)value + module->info->dlpi_addr, 0)) {
    found->unfinished = true;  // It still has its value from the file.
  } else {
    found->escapes |= strstr(import->name, "alloc") != NULL || strcmp(import->name, "free") == 0;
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
      if (import != NULL && module_contains(module->info, (void *)(module->info->dlpi_addr + at->r_offset), PF_W)) {
        patch_slot(module, at, import, task, &found);
      }
    }
  }
  return found;
}

static bool has_own_allocator(const struct module *module) {
  for (size_t i = 0; i < sizeof OWN_ALLOCATORS / sizeof *OWN_ALLOCATORS; i++) {
    if (module_defines(module, OWN_ALLOCATORS[i])) return true;
  }
  return false;
}

// Returns false if the loader has not finished with it.
static bool patch(const struct module *module, bool after_probe) {
  // A module is listed before it is relocated. The loader's last step makes its RELRO pages read-only,
  // and a write just then would crash. The modules that came before the probe are long finished.
  if (after_probe && module->relro_end > module->relro_start && access_of(module->relro_start) != READ_ONLY) {
    return false;
  }
  bool is_libc = module_defines(module, "__libc_start_main");
  // A preloaded allocator's own calls would count each block twice.
  if (!is_libc && module_contains(module->info, allocator, 0)) return true;
  struct findings found = visit_slots(module, PATCH_BOUND);
  if (found.has_unbound && !found.unfinished && !found.escapes) {
    // Otherwise a later pass sees where the loader has bound them.
    found.unfinished = true;
    if (module_binds_globally(module)) found = visit_slots(module, PATCH_UNBOUND);
  }
  if (!is_libc && (found.escapes || has_own_allocator(module) || (found.takes_pages && !found.takes_blocks))) {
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
  if (attached) {
    if (pass->restores || info->dlpi_subs != unloads_done) modules_done = 0;
    dl_iterate_phdr(visit, pass);
    bool finished = pass->first_unfinished == SIZE_MAX;
    modules_done = pass->restores ? 0 : finished ? pass->index : pass->first_unfinished;
    unloads_done = info->dlpi_subs;
    loads_done = finished && !pass->restores ? info->dlpi_adds : 0;
    attached = !pass->restores;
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

void imports_attach(struct import *table, size_t count, const void *allocator_code) {
  imports = table;
  import_count = count;
  allocator = allocator_code;
  unseen[0] = 0;
  attached = true;
  imports_follow();
}

void imports_detach(void) {
  dl_iterate_phdr(run_pass, &(struct pass){.restores = true, .first_unfinished = SIZE_MAX});
}

void imports_disown(void) { attached = false; }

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
