package io.stackweave;

import java.util.Locale;

/** What a capture's counts count. */
public enum Unit {
  THREADS,
  /** Each stands for {@link Capture#interval()} of time. */
  INTERVALS,
  BYTES,
  NANOSECONDS,
  /** File descriptors, which include sockets and pipes. */
  DESCRIPTORS,
  /** Of one of the kernel's counters, such as page faults. */
  EVENTS;

  /** The name as outputs spell it, in lower case. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
