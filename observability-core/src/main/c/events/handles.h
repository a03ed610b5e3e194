// Threads and descriptors, each followed from the call that made it. None is left out by chance.
#pragma once
#include "events.h"

struct handles {
  struct tap tap;
  enum import_group group;
  bool (*prepare)(void);  // defines the imports; false if it cannot
  bool (*is_live)(uint32_t index, uint32_t serial);
};

extern struct handles thread_handles, descriptor_handles;

// False in the child of a vfork, which shares our memory but has descriptors of its own.
bool handles_are_ours(void);

uint32_t handles_new_serial(void);  // never 0

// Samples the calling thread. A serial of 0 says that there was no room to follow the handle.
void handles_offer(struct handles *handles, const char *name, uint32_t index, uint32_t serial);
