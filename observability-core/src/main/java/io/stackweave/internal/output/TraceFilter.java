package io.stackweave.internal.output;

import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.Samples;
import io.stackweave.internal.definitions.SpanLink;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Cuts a recording down to one trace: its samples, and only the definitions that they use. */
final class TraceFilter {
  private TraceFilter() {}

  static String checked(String traceId) {
    String id = traceId.strip().toLowerCase(Locale.ROOT);
    if (!id.matches("[0-9a-f]{32}")) {
      String shown = id.length() > 64 ? id.substring(0, 64) + "..." : id;
      throw new IllegalArgumentException(
          "The trace id is \"" + shown + "\"; give 32 hexadecimal digits");
    }
    return id;
  }

  static Recording apply(Recording whole, String traceId) {
    String id = checked(traceId);
    long high = HexFormat.fromHexDigitsToLong(id, 0, 16);
    long low = HexFormat.fromHexDigitsToLong(id, 16, 32);
    Definitions all = whole.definitions();
    Definitions.Builder kept = new Definitions.Builder();
    Map<Integer, Integer> locations = new HashMap<>();
    Map<Integer, Integer> contexts = new HashMap<>();
    Samples samples = new Samples();
    for (Sample sample : whole.samples()) {
      SpanLink span = sample.span();
      if (span != null && span.traceHigh() == high && span.traceLow() == low) {
        samples.add(
            new Sample(
                sample.timeNanos(),
                locations.computeIfAbsent(
                    sample.location(), old -> kept.location(all.locations().get(old))),
                contexts.computeIfAbsent(sample.context(), old -> kept.stack(all.stack(old))),
                sample.weight(),
                sample.state(),
                span,
                sample.virtualThreadId()));
      }
    }
    return new Recording(header(whole.header(), id), kept.build(), samples);
  }

  /** The process's CPU time says nothing of one trace. A lost sample may have been one of its. */
  private static Header header(Header whole, String traceId) {
    List<String> notes = new ArrayList<>(whole.notes());
    String note = "Only the samples of trace " + traceId + " are shown.";
    if (!notes.contains(note)) {
      notes.add(note);
    }
    return new Header(
        whole.id(),
        whole.generator(),
        whole.startNanos(),
        whole.durationNanos(),
        whole.lost(),
        -1,
        whole.reason(),
        notes,
        whole.host(),
        whole.pid(),
        whole.vm());
  }
}
