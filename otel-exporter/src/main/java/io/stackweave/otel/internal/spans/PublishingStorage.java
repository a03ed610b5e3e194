package io.stackweave.otel.internal.spans;

import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.ContextStorage;
import io.opentelemetry.context.Scope;
import io.stackweave.internal.bridge.CurrentSpans;
import io.stackweave.internal.bridge.RootSpanWatch;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Tells the probe of each change of a thread's current span. After a scope is closed it publishes
 * what the storage under it then holds, and so stays right when a scope is closed twice, out of
 * order or on another thread. Within one trace only the span id is written, which relies on the
 * API's own storage: there a context changes only through a scope, and only while that is the
 * innermost.
 *
 * <p>The build makes a second copy of this class, in the subpackage {@code javaagent}, which refers
 * to the OpenTelemetry Java agent's renamed API. So it may use only what is public in this package.
 */
public final class PublishingStorage implements ContextStorage {
  private final ContextStorage storage;
  private final CurrentSpans writer = new CurrentSpans();
  private final RootSpanWatch roots =
      new RootSpanWatch(new SdkSpans(span -> ((Span) span).getSpanContext().getTraceId()));

  private PublishingStorage(ContextStorage storage) {
    this.storage = storage;
  }

  public static Function<ContextStorage, ContextStorage> wrapper() {
    return PublishingStorage::new;
  }

  /** The API's own storage ignores a null context. */
  @Override
  @SuppressWarnings({"NullAway", "ReferenceEquality"})
  public Scope attach(@Nullable Context context) {
    Context before = storage.current();
    Scope scope = storage.attach(context);
    SpanContext ids = idsIn(context == null ? before : context);
    SpanContext parent = ids == null ? null : idsIn(before);
    // A child has its parent's very string, and then the trace id need not be read.
    if (ids != null && parent != null && ids.getTraceId() == parent.getTraceId()) {
      long left = writer.enter(ids.getSpanId());
      if (left != 0) {
        return new ChildScope(scope, before, left);
      }
    }
    publish(ids);
    if (ids != null) {
      roots.entered(Span.fromContext(context == null ? before : context));
    }
    return () -> {
      try {
        scope.close();
      } finally {
        publish(idsIn(storage.current()));
      }
    };
  }

  @Override
  public @Nullable Context current() {
    return storage.current();
  }

  @Override
  public Context root() {
    return storage.root();
  }

  private static @Nullable SpanContext idsIn(@Nullable Context context) {
    Span span = context == null ? null : Span.fromContextOrNull(context);
    if (span == null || !Installation.enabled()) {
      return null;
    }
    if (ApplicationResource.unknown() && span.isRecording()) {
      ApplicationResource.learnFromSpan(span);
    }
    SpanContext ids = span.getSpanContext();
    return ids != null && ids.isValid() ? ids : null;
  }

  private void publish(@Nullable SpanContext ids) {
    if (ids == null) {
      writer.clear();
    } else {
      writer.set(ids.getTraceId(), ids.getSpanId());
    }
  }

  private final class ChildScope implements Scope {
    private final Scope scope;
    private final Context before;
    private final long parent;

    ChildScope(Scope scope, Context before, long parent) {
      this.scope = scope;
      this.before = before;
      this.parent = parent;
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // Another context is only read again.
    public void close() {
      try {
        scope.close();
      } finally {
        Context now = storage.current();
        if (now != before || !writer.returnTo(parent)) {
          publish(idsIn(now));
        }
      }
    }
  }
}
