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
import io.stackweave.internal.probe.RequestLog;
import io.stackweave.internal.probe.SpanTable;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@SuppressWarnings("try") // Scopes only have to be open.
class PublishingStorageTest {
  private final ByteBuffer table =
      ByteBuffer.allocateDirect(RequestLog.END).order(ByteOrder.nativeOrder());

  @BeforeEach
  void connect() throws ReflectiveOperationException {
    Method connect = SpanTable.class.getDeclaredMethod("connect", ByteBuffer.class);
    connect.setAccessible(true);
    connect.invoke(null, table);
  }

  /** The agent and the starter may both hook one API. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void theTableFollowsTheCurrentSpanHoweverScopesAreClosed(int hooks) {
    ContextStorage storage = ContextStorage.defaultStorage();
    for (int i = 0; i < hooks; i++) {
      storage = PublishingStorage.wrapper().apply(storage);
    }
    openAndCloseAtRandom(storage);
  }

  @Test
  void aThreadWhoseHomeIsTakenLivesNextDoor() {
    table.putLong(home(), -1);
    openAndCloseAtRandom(PublishingStorage.wrapper().apply(ContextStorage.defaultStorage()));
    assertThat(table.getLong(home())).isEqualTo(-1);
    assertThat(table.getLong(home() + 24)).isZero();
  }

  @Test
  void aChildNeverJoinsTheTraceOfAnotherCopyOfTheApi() {
    ContextStorage storage = PublishingStorage.wrapper().apply(ContextStorage.defaultStorage());
    String trace = "0123456789abcdeffedcba9876543210";
    try (Scope parent = storage.attach(withSpan(trace, "00000000000000aa"))) {
      SpanTable.set(1, 2, 3);
      try (Scope child = storage.attach(withSpan(trace, "ff000000000000bb"))) {
        assertThat(published()).isEqualTo(trace + "ff000000000000bb");
      }
      try (Scope child = storage.attach(withSpan(trace, "ff000000000000cc"))) {
        SpanTable.set(1, 2, 3);
      }
      assertThat(published()).isEqualTo(trace + "00000000000000aa");
    }
  }

  @SuppressWarnings("MustBeClosedChecker") // Closing them badly is the point.
  private void openAndCloseAtRandom(ContextStorage storage) {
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
    // It stays open, to leave the thread with no span.
    storage.attach(Context.root());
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

  private static int home() {
    return (int) Thread.currentThread().getId() * 64;
  }

  private String published() {
    int slot = table.getLong(home()) == Thread.currentThread().getId() ? home() : home() + 32;
    SpanLink ids =
        new SpanLink(table.getLong(slot + 8), table.getLong(slot + 16), table.getLong(slot + 24));
    return ids.span() == 0 ? "none" : ids.traceId() + ids.spanId();
  }
}
