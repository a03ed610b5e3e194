package io.stackweave.internal.session;

import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.aggregate.Counters;
import io.stackweave.internal.aggregate.Origin;

/** Makes the collectors of one JVM's captures, each with its share of the memory limit. */
record CollectorFactory(long limitBytes, Counters counters, Origin origin) {

  Collector startingAt(long nanos) {
    return new Collector(limitBytes, counters, nanos);
  }
}
