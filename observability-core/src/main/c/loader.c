// What the walker needs of the dynamic loader and the C++ runtime.
#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

#include "probe.h"

char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

struct search {
  const char *start;
  size_t size;
  const void *found;
};

// glibc counts loads in a private field, a few words after the lock that this callback runs under.
static int find_counter(struct dl_phdr_info *info, size_t size, void *data) {
  (void)size;
  struct search *search = data;
  const size_t reach = 3 * sizeof(pthread_mutex_t);
  for (size_t lock = 0; lock + reach <= search->size && search->found == NULL; lock += 8) {
    if (((const pthread_mutex_t *)(search->start + lock))->__data.__owner != sw_current_tid()) continue;
    for (size_t at = sizeof(pthread_mutex_t); at < reach; at += sizeof(pthread_mutex_t)) {
      const uint64_t *word = (const uint64_t *)(search->start + lock + at);
      if (*word == info->dlpi_adds) search->found = word;
    }
  }
  return 1;
}

// A count of loads that the handler can read without a lock. NULL if it cannot be found.
// Like the next, it asks the loader only once, since the loader may be stuck by the next time.
const void *sw_load_counter(void) {
  static const void *_Atomic counter;
  if (counter != NULL) return counter;
  struct search search = {.start = dlsym(RTLD_DEFAULT, "_rtld_global")};
  Dl_info module;
  const ElfW(Sym) *symbol = NULL;
  if (search.start == NULL || !dladdr1(search.start, &module, (void **)&symbol, RTLD_DL_SYMENT) ||
      symbol == NULL) {
    return NULL;
  }
  search.size = symbol->st_size;
  dl_iterate_phdr(find_counter, &search);
  return counter = search.found;
}

// The probe's own entry in the loader's list of modules.
const void *sw_own_link(void) {
  static void *_Atomic known;
  Dl_info module;
  void *link;
  if (known == NULL && dladdr1(&known, &module, &link, RTLD_DL_LINKMAP)) known = link;
  return known;
}

// Returns once the lock that dlopen holds is free.
int sw_await_loader(void) {
  Dl_info module;
  void *link;
  return dladdr1("any address", &module, &link, RTLD_DL_LINKMAP);
}

EXPORT int sw_demangle(const char *name, char *into, int capacity) {
  int status;
  char *demangled = __cxa_demangle(name, NULL, NULL, &status);
  size_t length = demangled == NULL ? 0 : strlen(demangled);
  if (length > (size_t)capacity) length = 0;
  if (length > 0) memcpy(into, demangled, length);
  free(demangled);
  return (int)length;
}
