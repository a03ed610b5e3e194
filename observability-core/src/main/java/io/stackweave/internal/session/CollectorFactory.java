package io.stackweave.internal.session;

import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.aggregate.Counters;
import io.stackweave.internal.aggregate.Origin;
import io.stackweave.internal.aggregate.UnnamedRecording;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.vitals.VitalSigns;
import io.stackweave.internal.vitals.VitalsLog;

/** Makes the collectors of one JVM's captures, each with its share of the memory limit. */
record CollectorFactory(long limitBytes, Counters counters, Origin origin, VitalSigns vitals) {

  Collector startingAt(long nanos) {
    return new Collector(limitBytes, counters, nanos);
  }

  /** Ends a collector's gathering. The log must be closed. */
  UnnamedRecording finish(
      Collector collector, VitalsLog log, long id, InterruptGenerator generator, String reason) {
    long start = collector.startNanos();
    return collector.finish(id, generator, reason, origin).then(named -> log.addTo(named, start));
  }
}
