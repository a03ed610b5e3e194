package io.stackweave.jmx;

import io.micrometer.core.instrument.Tag;
import java.util.List;
import java.util.function.Supplier;

/**
 * Tells the triggers of single events of a timer. A timer keeps only its maximum, so without this a
 * slow request can hide under an earlier, slower one. The starter reports every observation here.
 * Thread-safe.
 */
public interface TimerEvents {
  /** Whether there is any rule. If not, nothing need be timed. */
  boolean wanted();

  /** An event has ended. Its tags are asked for only if it is past a rule's threshold. */
  void ended(String timer, long nanos, Supplier<List<Tag>> tags);
}
