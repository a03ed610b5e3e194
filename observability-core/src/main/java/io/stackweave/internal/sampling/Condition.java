package io.stackweave.internal.sampling;

import io.stackweave.internal.probe.ProbeCalls;

/** What can limit sampling, in the order of the probe's {@code enum condition}. */
enum Condition {
  TOO_MANY_THREADS(
      "The process has over "
          + ProbeCalls.MAX_THREADS
          + " threads, and the rest were not sampled."),
  NO_THREAD_LIST(
      "/proc/self/task could not be listed, so threads that Java does not know may be missing. It"
          + " is hidden, or no file could be opened (ulimit -n)."),
  NO_SYSCALL_FILE(
      "The kernel does not tell where a sleeping thread is, as under gVisor or in a process that is"
          + " not dumpable. Such threads show no native frames."),
  THREAD_IN_HANDLER(
      "A thread was in a signal handler of its own, on an alternate stack that may have no room for"
          + " another signal. Its stacks have a gap in place of the native frames."),
  SIGNAL_REFUSED(
      "The kernel refused to signal some running threads, so their stacks have a gap. Raise the"
          + " limit on pending signals (ulimit -i), or use the command line's --outside.");

  private final String note;

  Condition(String note) {
    this.note = note;
  }

  /** Tells a receiver of those that have been met since a time. */
  @SuppressWarnings("EnumOrdinal") // The order is the numbering.
  static void noteAll(ProbeCalls probe, long sinceNanos, Receiver receiver) {
    for (Condition condition : values()) {
      long metAt = probe.conditionMetAt(condition.ordinal());
      if (metAt != 0 && metAt - sinceNanos >= 0) {
        receiver.note(condition.note);
      }
    }
  }
}
