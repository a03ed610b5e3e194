package io.stackweave.internal.output.waits;

import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.SpanLink;
import io.stackweave.internal.output.analysis.Ticks;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A trace that has samples in a profile.
 *
 * @param id its span is 0
 * @param nanos how long it lasted within the profile, on whichever threads
 */
public record Trace(SpanLink id, long nanos) {
  private record OnThread(SpanLink trace, int location) {}

  /** The slowest first. */
  public static List<Trace> allOf(Recording recording) {
    Header header = recording.header();
    long period = header.generator().periodNanos();
    Ticks ticks = new Ticks(recording);
    Map<SpanLink, long[]> extents = new LinkedHashMap<>();
    Map<OnThread, Long> sums = new HashMap<>();
    for (Sample sample : recording.samples()) {
      SpanLink span = sample.span();
      if (span != null && !sample.holder()) {
        SpanLink id = idOf(span);
        long[] extent = extents.computeIfAbsent(id, first -> new long[] {Long.MAX_VALUE, 0});
        if (header.hasTimes()) {
          long first = ticks.first(sample);
          long end = first + (sample.weight() - 1) * ticks.step(sample) + period;
          extent[0] = Math.min(extent[0], first);
          extent[1] = Math.max(extent[1], end);
        } else {
          // It lasted at least as long as it kept any one thread.
          long sum = sums.merge(new OnThread(id, sample.location()), sample.weight(), Long::sum);
          extent[0] = 0;
          extent[1] = Math.max(extent[1], sum * period);
        }
      }
    }
    return extents.entrySet().stream()
        .map(entry -> new Trace(entry.getKey(), entry.getValue()[1] - entry.getValue()[0]))
        .sorted(Comparator.comparingLong(trace -> -trace.nanos))
        .toList();
  }

  /** The id of a span's trace. */
  public static SpanLink idOf(SpanLink span) {
    return new SpanLink(span.traceHigh(), span.traceLow(), 0);
  }
}
