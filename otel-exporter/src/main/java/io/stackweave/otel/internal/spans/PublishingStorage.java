package io.stackweave.otel.internal.spans;

import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.ContextStorage;
import io.opentelemetry.context.Scope;
import io.stackweave.internal.probe.SpanTable;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Tells the probe of each change of a thread's current span. After a scope is closed it publishes
 * what the storage under it then holds, and so stays right when a scope is closed twice, out of
 * order or on another thread.
 *
 * <p>The build makes a second copy of this class, in the subpackage {@code javaagent}, which refers
 * to the OpenTelemetry Java agent's renamed API. So it may use only what is public in this package.
 */
public final class PublishingStorage implements ContextStorage {
  private final ContextStorage storage;

  private PublishingStorage(ContextStorage storage) {
    this.storage = storage;
  }

  public static Function<ContextStorage, ContextStorage> wrapper() {
    return PublishingStorage::new;
  }

  /** The API's own storage ignores a null context. */
  @Override
  @SuppressWarnings("NullAway")
  public Scope attach(@Nullable Context context) {
    PublishingScope scope = new PublishingScope(storage.attach(context));
    scope.publish(context == null ? storage.current() : context);
    return scope;
  }

  @Override
  public @Nullable Context current() {
    return storage.current();
  }

  @Override
  public Context root() {
    return storage.root();
  }

  private final class PublishingScope implements Scope {
    private final Scope scope;

    /** The trace id that was read last. A parent span has the very same string. */
    private @Nullable String traceId;

    private long traceHigh;
    private long traceLow;

    PublishingScope(Scope scope) {
      this.scope = scope;
    }

    @Override
    public void close() {
      try {
        scope.close();
      } finally {
        publish(storage.current());
      }
    }

    @SuppressWarnings("ReferenceEquality") // Another string is only read again.
    void publish(@Nullable Context context) {
      Span span = context == null ? null : Span.fromContextOrNull(context);
      SpanContext ids = span == null ? null : span.getSpanContext();
      if (span == null || ids == null || !ids.isValid() || !Installation.enabled()) {
        SpanTable.set(0, 0, 0);
        return;
      }
      String trace = ids.getTraceId();
      if (trace != traceId) {
        traceId = trace;
        traceHigh = HexIds.read(trace, 0);
        traceLow = HexIds.read(trace, 16);
      }
      SpanTable.set(traceHigh, traceLow, HexIds.read(ids.getSpanId(), 0));
      if (ApplicationResource.unknown() && span.isRecording()) {
        ApplicationResource.learnFromSpan(span);
      }
    }
  }
}
