package io.stackweave.internal.session;

import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.aggregate.Counters;
import io.stackweave.internal.aggregate.Origin;
import io.stackweave.internal.host.Host;

/** Makes the collectors of this process's captures, each with its share of the memory limit. */
record CollectorFactory(long limitBytes, Counters counters) {
  static final Origin THIS_PROCESS = new Origin(Host.NAME, Host.PID, Host.VM);

  Collector startingAt(long nanos) {
    return new Collector(limitBytes, counters, nanos);
  }
}
