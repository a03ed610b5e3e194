// A library to load. With STUCK, its constructor never returns, and so keeps the loader's lock.
#include <unistd.h>

int small_function(void) { return 1; }

#ifdef STUCK
__attribute__((constructor)) static void stuck_constructor(void) {
  for (;;) pause();
}
#endif
