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
 * Tells the probe of each change of a thread's current span. It publishes what the storage under it
 * holds after the change, and so stays right when a scope is closed twice, out of order or on
 * another thread.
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

  @Override
  public Scope attach(Context context) {
    PublishingScope scope = new PublishingScope(storage.attach(context));
    scope.publish();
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

  /** Reads 16 digits of a valid id, which are in lower case. */
  private static long hex(String id, int from) {
    long value = 0;
    for (int i = 0; i < 16; i++) {
      int digit = id.charAt(from + i);
      value = value << 4 | ((digit & 0xf) + 9 * (digit >> 6));
    }
    return value;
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
        publish();
      }
    }

    @SuppressWarnings("ReferenceEquality") // Another string is only read again.
    void publish() {
      Context context = storage.current();
      Span span = context == null ? null : Span.fromContextOrNull(context);
      SpanContext ids = span == null ? null : span.getSpanContext();
      if (span == null || ids == null || !ids.isValid() || !Installation.enabled()) {
        SpanTable.set(0, 0, 0);
        return;
      }
      String trace = ids.getTraceId();
      if (trace != traceId) {
        traceId = trace;
        traceHigh = hex(trace, 0);
        traceLow = hex(trace, 16);
      }
      SpanTable.set(traceHigh, traceLow, hex(ids.getSpanId(), 0));
      if (ApplicationResource.unknown() && span.isRecording()) {
        ApplicationResource.learnFromSpan(span);
      }
    }
  }
}
