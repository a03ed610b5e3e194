// As much of a JVM as the heap events call: threads that allocate from buffers, weak references, and
// a collector. It ends the program if a buffer overflows or a reference is left behind.
#pragma once
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "events/events.h"

#define CHECK(condition) \
  if (!(condition)) fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition), abort()

#define MOCK_TYPE "[LMock;"

void mock_start(void);
struct sampling_layout mock_layout(int64_t young_allowance);
int64_t mock_stop(void);  // returns how often a buffer's end was found moved
