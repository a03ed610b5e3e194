// The probe's half of the check that both sides mean the same structure.
#include <string.h>

#include "../probe.h"

#define ENTRY(name) \
  { #name, name##_fields, sizeof(struct name) }

static const struct {
  const char *name, *fields;
  size_t bytes;
} layouts[] = {ENTRY(vm_layout), ENTRY(object_layout), ENTRY(heap_layout), ENTRY(mounted_layout)};

EXPORT const char *sw_layout_fields(const char *name, int words) {
  for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++) {
    if (strcmp(name, layouts[i].name) == 0 && layouts[i].bytes == (size_t)words * sizeof(int64_t)) {
      return layouts[i].fields;
    }
  }
  return "";
}
