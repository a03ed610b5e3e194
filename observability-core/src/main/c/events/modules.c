// Reads a loaded module's dynamic section, and changes words of it. Nothing here allocates, or takes
// the lock that dlopen holds while constructors run.
#include "modules.h"

#include <errno.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>

bool module_contains(const struct dl_phdr_info *info, const void *address, unsigned segment_flags) {
  for (const ElfW(Phdr) *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum; segment++) {
    if (segment->p_type == PT_LOAD && (segment->p_flags & segment_flags) == segment_flags &&
        (uintptr_t)address - info->dlpi_addr - segment->p_vaddr < segment->p_memsz) {
      return true;
    }
  }
  return false;
}

static void read_dynamic(struct module *module, const ElfW(Dyn) * entry) {
  uintptr_t bias = module->info->dlpi_addr;
  size_t data_bytes = 0, call_bytes = 0, relative_count = 0;
  const ElfW(Rela) *data = NULL, *calls = NULL;
  for (; entry->d_tag != DT_NULL; entry++) {
    // Some loaders add the bias in place, and others do not.
    const void *address = (void *)(entry->d_un.d_ptr + (entry->d_un.d_ptr < bias ? bias : 0));
    switch (entry->d_tag) {
      case DT_SYMTAB: module->symbols = address; break;
      case DT_STRTAB: module->strings = address; break;
      case DT_GNU_HASH: module->gnu_hash = address; break;
      case DT_PLTGOT: module->plt_table = address; break;
      case DT_SYMBOLIC: module->symbolic = true; break;
      case DT_FLAGS: module->symbolic |= (entry->d_un.d_val & DF_SYMBOLIC) != 0; break;
      case DT_RELA: data = address; break;
      case DT_JMPREL: calls = address; break;
      case DT_RELASZ: data_bytes = entry->d_un.d_val; break;
      case DT_PLTRELSZ: call_bytes = entry->d_un.d_val; break;
      case DT_RELACOUNT: relative_count = entry->d_un.d_val; break;
    }
  }
  if (data != NULL) {
    module->relocations[0] = (struct relocations){data + relative_count, data + data_bytes / sizeof *data};
  }
  if (calls != NULL) module->relocations[1] = (struct relocations){calls, calls + call_bytes / sizeof *calls};
}

bool module_read(struct module *module, const struct dl_phdr_info *info) {
  *module = (struct module){.info = info};
  for (const ElfW(Phdr) *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum; segment++) {
    uintptr_t start = info->dlpi_addr + segment->p_vaddr;
    if (segment->p_type == PT_DYNAMIC) read_dynamic(module, (const ElfW(Dyn) *)start);
    if (segment->p_type == PT_GNU_RELRO) {
      module->relro_start = start & -page_bytes();
      module->relro_end = (start + segment->p_memsz) & -page_bytes();
    }
  }
  return module->symbols != NULL && module->strings != NULL &&
         (module->relocations[0].first != NULL || module->relocations[1].first != NULL);
}

bool module_defines(const struct module *module, const char *name) {
  const uint32_t *header = module->gnu_hash;
  if (header == NULL || header[0] == 0) return false;
  uint32_t hash = 5381, bucket_count = header[0], first_hashed = header[1];
  for (const char *letter = name; *letter != 0; letter++) hash = hash * 33 + (uint8_t)*letter;
  const uint32_t *buckets = header + 4 + 2 * header[2], *chain = buckets + bucket_count;
  for (uint32_t index = buckets[hash % bucket_count]; index >= first_hashed && index != 0; index++) {
    const ElfW(Sym) *symbol = &module->symbols[index];
    if (symbol->st_shndx != SHN_UNDEF && strcmp(module->strings + symbol->st_name, name) == 0) return true;
    if (chain[index - first_hashed] & 1) break;
  }
  return false;
}

// Whether an import that has not been called yet will be bound to the process's own function. With
// RTLD_DEEPBIND it may be another, and a block must not go from one allocator to the other.
//
// glibc keeps a module's scopes in a private part of its link_map: room for four, the number 4, and a
// pointer to that room. The first scope of the program itself is the global one. A module that
// looks in itself first has that as an extra scope in front.
bool module_binds_globally(const struct module *module) {
  enum { ROOM = 4, WORDS = 256 };
  if (module->plt_table == NULL) return false;
  uintptr_t link = module->plt_table[1], program = link, words[WORDS];
  if (read_word(link + offsetof(struct link_map, l_addr), 8) != module->info->dlpi_addr) return false;
  static uintptr_t first_scope_at, global_scope;
  if (first_scope_at == 0) {
    for (uintptr_t before; (before = read_word(program + offsetof(struct link_map, l_prev), 8)) != 0;) {
      program = before;
    }
    size_t count = read_memory(words, program, sizeof words) / sizeof *words;
    for (size_t i = 0; i + ROOM + 1 < count && first_scope_at == 0; i++) {
      if (words[i + ROOM] == ROOM && words[i + ROOM + 1] == program + i * sizeof *words) {
        first_scope_at = i * sizeof *words;
        global_scope = words[i];
      }
    }
  }
  return first_scope_at != 0 &&
         read_word(link + first_scope_at + (module->symbolic ? 8 : 0), 8) == global_scope;
}

// Has the kernel add 0 to the word, atomically, which fails where the page cannot be written.
enum access access_of(uintptr_t address) {
  int unused = 0;
  long result = syscall(SYS_futex, &unused, FUTEX_WAKE_OP_PRIVATE, 0, 0, address,
                        FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 0));
  return result >= 0 ? WRITABLE : errno == EFAULT ? READ_ONLY : ACCESS_UNKNOWN;
}

// Leaves the page's protection as it was.
bool module_replace(const struct module *module, void **slot, void *expected, void *value) {
  uintptr_t address = (uintptr_t)slot;
  void *page = (void *)(address & -page_bytes());
  enum access access = access_of(address);
  bool unlocks = access == READ_ONLY && address >= module->relro_start && address < module->relro_end;
  if (unlocks ? mprotect(page, page_bytes(), PROT_READ | PROT_WRITE) != 0 : access != WRITABLE) return false;
  bool replaced = atomic_compare_exchange_strong((void *_Atomic *)slot, &expected, value);
  if (unlocks) mprotect(page, page_bytes(), PROT_READ);
  return replaced;
}
