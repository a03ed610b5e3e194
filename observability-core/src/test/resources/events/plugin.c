// A library that is loaded during a capture. With OWN_ALLOCATOR it carries one, whose blocks no other can
// free.
#include <stdlib.h>

#ifdef OWN_ALLOCATOR
static char arena[1 << 20];
void *malloc(size_t size) { return size <= sizeof arena ? arena : NULL; }
void free(void *block) {
  if (block != arena) abort();
}
#endif

void *volatile plugin_sink;

void plugin_leak(int count, int size) {
  for (int i = 0; i < count; i++) plugin_sink = malloc(size);
}

void plugin_churn(int count, int size) {
  for (int i = 0; i < count; i++) free(plugin_sink = malloc(size));
}
