package io.stackweave.internal.aggregate;

import io.stackweave.internal.definitions.SpanLink;
import io.stackweave.internal.definitions.ThreadState;
import org.jspecify.annotations.Nullable;

/**
 * A thread's one sample in a dump. It is added last, since a newer one may replace it.
 *
 * @param stack from {@link Collector#stackOf}
 * @param virtualThreadId the virtual thread that was on the kernel thread, or 0
 */
public record DeferredSample(
    int stack, long timeNanos, ThreadState state, @Nullable SpanLink span, long virtualThreadId) {
  public void addTo(Collector collector, SampledThread thread) {
    collector.add(thread, stack, timeNanos, 1, state);
    collector.tagLast(
        span == null ? 0 : span.traceHigh(),
        span == null ? 0 : span.traceLow(),
        span == null ? 0 : span.span(),
        virtualThreadId);
  }
}
