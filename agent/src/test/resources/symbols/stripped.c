#include <jni.h>
#include <unistd.h>

static __attribute__((noinline)) void wait_for_stock(void) {
  if (write(1, "waiting\n", 8) == 8) pause(); /* Tests know that this is line 5. */
}

JNIEXPORT void JNICALL Java_io_stackweave_agent_symbols_DebugFilesIT_00024Host_await(void) {
  for (;;) wait_for_stock();
}
