package io.stackweave.otel.internal.spans;

import static org.assertj.core.api.Assertions.assertThat;

import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.TraceFlags;
import io.opentelemetry.api.trace.TraceState;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.ContextStorage;
import io.opentelemetry.context.Scope;
import io.stackweave.internal.definitions.SpanLink;
import io.stackweave.internal.probe.SpanTable;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class PublishingStorageTest {
  private final ByteBuffer table =
      ByteBuffer.allocateDirect(1 << 21).order(ByteOrder.nativeOrder());

  @Test
  @SuppressWarnings("MustBeClosedChecker") // Closing them badly is the point.
  void theTableFollowsTheCurrentSpanHoweverScopesAreClosed() throws ReflectiveOperationException {
    Method connect = SpanTable.class.getDeclaredMethod("connect", ByteBuffer.class);
    connect.setAccessible(true);
    connect.invoke(null, table);
    ContextStorage storage = PublishingStorage.wrapper().apply(ContextStorage.defaultStorage());
    Random random = new Random(11);
    List<Scope> scopes = new ArrayList<>();

    for (int step = 0; step < 20_000; step++) {
      if (scopes.isEmpty() || random.nextInt(5) < 2) {
        scopes.add(storage.attach(nextContext(random)));
      } else if (random.nextInt(4) > 0) {
        scopes.remove(scopes.size() - 1).close();
      } else {
        scopes.get(random.nextInt(scopes.size())).close();
      }
      SpanContext current = Span.current().getSpanContext();
      assertThat(published())
          .isEqualTo(current.isValid() ? current.getTraceId() + current.getSpanId() : "none");
    }
  }

  /** A child span, a new trace, no span, an invalid span, or the context that is current. */
  private static Context nextContext(Random random) {
    SpanLink ids = new SpanLink(random.nextLong(), random.nextLong(), random.nextLong());
    return switch (random.nextInt(6)) {
      case 0, 1 -> withSpan(Span.current().getSpanContext().getTraceId(), ids.spanId());
      case 2 -> withSpan(ids.traceId(), ids.spanId());
      case 3 -> Context.root();
      case 4 -> Context.current().with(Span.getInvalid());
      default -> Context.current();
    };
  }

  private static Context withSpan(String traceId, String spanId) {
    return Context.current()
        .with(
            Span.wrap(
                SpanContext.create(
                    traceId, spanId, TraceFlags.getSampled(), TraceState.getDefault())));
  }

  private String published() {
    int home = (int) Thread.currentThread().getId() * 64;
    SpanLink ids =
        new SpanLink(table.getLong(home + 8), table.getLong(home + 16), table.getLong(home + 24));
    return ids.span() == 0 ? "none" : ids.traceId() + ids.spanId();
  }
}
