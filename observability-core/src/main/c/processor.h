// Chooses the processor that the probe runs on. No other C outside their folders names one.
#pragma once
#include <unistd.h>

#if defined(__x86_64__)
#include "x86_64/processor.h"
#elif defined(__aarch64__)
#include "aarch64/processor.h"
#else
#error "The probe has no folder for this processor"
#endif

// No page is smaller. page_bytes tells their real size.
enum { PAGE_BYTES = 4096 };

static inline size_t page_bytes(void) { return (size_t)getpagesize(); }
