package io.stackweave.internal.vitals.jvm;

/** The VM's totals of all safepoints, the collector's among them. */
record Safepoints(long count, long nanos, long reachNanos) {
  static final String COUNT = "sun.rt.safepoints";

  /** From here on, the VM counts a safepoint's time from when it was reached. */
  private static final int FIRST_WITHOUT_REACH = 13;

  /** The count rises as one begins, and the time as it ends. */
  static Safepoints read(VmView vm) {
    long reach = vm.perf.number("sun.rt.safepointSyncTime");
    long nanos = vm.perf.number("sun.rt.safepointTime");
    return new Safepoints(
        vm.perf.number(COUNT),
        vm.facts.release() >= FIRST_WITHOUT_REACH ? nanos + reach : nanos,
        reach);
  }
}
