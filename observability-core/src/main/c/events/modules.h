// A loaded module, as far as patching its imports needs. Valid only inside a callback of
// dl_iterate_phdr, whose lock keeps dlclose from unmapping it.
#pragma once
#include <link.h>

#include "events.h"

struct relocations {
  const ElfW(Rela) * first, *end;
};

struct module {
  const struct dl_phdr_info *info;
  const ElfW(Sym) * symbols;
  const char *strings;
  const uint32_t *gnu_hash;
  const uintptr_t *plt_table;
  bool symbolic;                      // it looks for a symbol in itself first
  struct relocations relocations[2];  // those that name a symbol: of data, and of calls
  uintptr_t relro_start, relro_end;   // the pages that the loader makes read-only when it is done
};

enum access { WRITABLE, READ_ONLY, ACCESS_UNKNOWN };

bool module_read(struct module *module, const struct dl_phdr_info *info);  // false if it imports nothing
bool module_contains(const struct dl_phdr_info *info, const void *address, unsigned segment_flags);
bool module_defines(const struct module *module, const char *name);
bool module_binds_globally(const struct module *module);
bool module_replace(const struct module *module, void **slot, void *expected, void *value);
enum access access_of(uintptr_t address);
