// A JNI library that crashes in a function which only its debug information names.
static __attribute__((noinline)) int read_entry(volatile int *entry) { return *entry + SEED; }

int Java_io_stackweave_agent_internal_input_crash_CrashLogInputTest_00024Faulty_fault(void) {
  return read_entry((int *)16) + 1;
}
