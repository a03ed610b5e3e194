package io.stackweave.internal.definitions;

import java.util.HexFormat;

/** The trace and span that were current on a thread. */
public record SpanLink(long traceHigh, long traceLow, long span) {
  public String traceId() {
    return HexFormat.of().toHexDigits(traceHigh) + HexFormat.of().toHexDigits(traceLow);
  }

  public String spanId() {
    return HexFormat.of().toHexDigits(span);
  }
}
