// What the kernel knows of the process's memory, against which the native events are checked.
#include <sys/mman.h>
#include <unistd.h>

#include "events.h"

// The kernel takes the lock on the address space anew for each call, so no other thread waits long.
enum { PAGES_AT_ONCE = 4096 };

int64_t sw_resident_bytes(uintptr_t start, size_t bytes) {
  size_t page = page_bytes();
  int64_t count = 0;
  unsigned char present[PAGES_AT_ONCE];
  for (uintptr_t at = start & -page, end = start + bytes; at < end; at += PAGES_AT_ONCE * page) {
    size_t pages = (end - at + page - 1) / page;
    if (pages > PAGES_AT_ONCE) pages = PAGES_AT_ONCE;
    if (mincore((void *)at, pages * page, present) != 0) return -1;
    for (size_t i = 0; i < pages; i++) count += present[i] & 1;
  }
  return count * (int64_t)page;
}

// statm begins with the pages that are mapped, those that are resident, and those of them that are shared.
int64_t sw_anonymous_bytes(int channel) {
  char text[256];
  const char *at = text;
  uint64_t pages[3];
  if (!read_task_file(sw_current_tid(), "statm", text, sizeof text)) return -1;
  for (int i = 0; i < 3; i++) pages[i] = parse_number(&at);
  int64_t ring = sw_resident_bytes(ring_address(channel), (size_t)sw_ring_capacity(channel));
  return pages[1] <= pages[2] || ring < 0 ? -1 : (int64_t)((pages[1] - pages[2]) * page_bytes()) - ring;
}
