package io.stackweave.internal.output.slice;

import static java.util.stream.Collectors.toSet;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.SpanLink;
import io.stackweave.internal.definitions.properties.SingleWaits;
import io.stackweave.internal.output.analysis.IdleThreads;
import io.stackweave.internal.output.analysis.Owners;
import io.stackweave.internal.output.text.Wording;
import io.stackweave.internal.output.waits.Trace;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Takes the single waits, and the whole traces, that lasted some time or longer. */
final class Slow implements Predicate<Sample> {
  private final Recording whole;
  private final long nanos;
  private final SingleWaits waits;
  private final Predicate<Sample> idle;
  private final Set<SpanLink> traces;
  private final int allTraces;

  /** A thread that waits for work is not slow, unless it is asked for. */
  Slow(Recording whole, long nanos, boolean withIdle) {
    this.whole = whole;
    this.nanos = nanos;
    waits = new SingleWaits(whole);
    idle = withIdle ? sample -> false : IdleThreads.in(Owners.settle(whole));
    List<Trace> all = Trace.allOf(whole);
    allTraces = all.size();
    traces = all.stream().filter(trace -> trace.nanos() >= nanos).map(Trace::id).collect(toSet());
  }

  @Override
  public boolean test(Sample sample) {
    SpanLink span = sample.span();
    return (span != null && traces.contains(Trace.idOf(span)))
        || (waits.nanos(sample) >= nanos && !idle.test(sample));
  }

  /** {@code part} says how much is kept. */
  List<String> notes(String part) {
    boolean wall = whole.header().event() == Event.WALL;
    long least = 2 * whole.header().generator().periodNanos();
    List<String> notes = new ArrayList<>();
    notes.add(
        "Only %s that lasted %s or longer are shown: %s%s."
            .formatted(
                !wall ? "traces" : allTraces == 0 ? "waits" : "waits and traces",
                Wording.time(nanos),
                part,
                allTraces == 0
                    ? ""
                    : ", with " + traces.size() + " of " + Wording.count(allTraces, "trace")));
    if (!wall && allTraces == 0) {
      notes.add(
          "No sample has a span, and only a wall profile knows single waits: use the event wall.");
    } else if (wall && nanos < least) {
      notes.add(
          "A wait of less than two intervals, "
              + Wording.time(least)
              + ", has no known length and is left out. A shorter interval finds more.");
    }
    return notes;
  }
}
