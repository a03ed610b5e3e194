package io.stackweave.internal.output;

import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.SpanLink;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;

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
    Recording kept =
        whole.keeping(
            sample -> {
              SpanLink span = sample.span();
              return span != null && span.traceHigh() == high && span.traceLow() == low;
            });
    return new Recording(header(whole.header(), id), kept.definitions(), kept.samples());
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
