package io.stackweave;

import java.util.Locale;

/** What a capture samples. */
public enum Event {
  /** One stack from each thread. */
  SNAPSHOT,
  /** A stack for each interval of CPU time that a thread uses. */
  CPU,
  /** A stack for each interval of real time, whether the thread runs or waits. */
  WALL;

  /** The name as options and outputs spell it, in lower case. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
