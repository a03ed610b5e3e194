package io.stackweave.internal.diagnosis.rules.memory;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.diagnosis.evidence.Evidence;
import io.stackweave.internal.diagnosis.evidence.Stacks;
import io.stackweave.internal.output.heap.HeapSummary;
import java.util.List;
import java.util.Optional;

/**
 * What was reachable at two moments.
 *
 * @param nanos the time between them
 * @param recording the later one's
 */
record HeapReadings(HeapSummary before, HeapSummary after, long nanos, Recording recording) {
  static Optional<HeapReadings> of(Evidence evidence) {
    List<Stacks> heaps = evidence.profiles(Event.RETAINED);
    if (heaps.size() < 2) {
      return Optional.empty();
    }
    Recording first = heaps.get(0).recording();
    Recording second = heaps.get(1).recording();
    long nanos = second.header().startNanos() - first.header().startNanos();
    return HeapSummary.of(first)
        .flatMap(
            before ->
                HeapSummary.of(second)
                    .map(after -> new HeapReadings(before, after, nanos, second)));
  }
}
