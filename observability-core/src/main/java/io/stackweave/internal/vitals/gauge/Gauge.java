package io.stackweave.internal.vitals.gauge;

import io.stackweave.internal.definitions.vitals.Counter;

/** A source of counters. It leaves out what it cannot read. */
public interface Gauge {
  /** Takes the values of one moment. */
  interface Reading {
    void put(Counter counter, long value);

    /** For sources that give a negative number for what they do not know. */
    default void putIfKnown(Counter counter, long value) {
      if (value >= 0) {
        put(counter, value);
      }
    }
  }

  void read(Reading into);
}
