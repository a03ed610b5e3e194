package io.stackweave.internal.bridge;

import io.stackweave.internal.probe.SpanTable;
import io.stackweave.internal.probe.SpanWriter;

/**
 * Where one tracer tells the sampler which span is current on the calling thread. Ids are valid, in
 * lower-case hexadecimal. It loads no native code, and does nothing until the probe is there.
 */
public final class CurrentSpans {
  private final SpanWriter writer = new SpanWriter();

  public void set(String traceId, String spanId) {
    writer.set(traceId, spanId);
  }

  public void clear() {
    SpanTable.set(0, 0, 0);
  }

  /** Moves to another span of the trace. Returns the one it left, or 0 if it did nothing. */
  public long enter(String spanId) {
    return writer.enter(spanId);
  }

  /** Moves back to a span that {@link #enter} left. Returns false if it did nothing. */
  public boolean returnTo(long span) {
    return writer.returnTo(span);
  }
}
