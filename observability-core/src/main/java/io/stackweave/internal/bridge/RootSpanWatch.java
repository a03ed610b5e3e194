package io.stackweave.internal.bridge;

import io.stackweave.internal.background.Daemons;
import io.stackweave.internal.probe.RequestLog;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Counts traces and learns their root spans' names, while a capture runs. A server names a span
 * after its route as late as when it ends it, so the application's thread only leaves the span
 * here. A thread of ours comes back to it until it has ended.
 */
public final class RootSpanWatch {
  private static final String THREAD = "stackweave-spans";
  private static final int SLOTS = 1 << 12;
  private static final int MOST_OPEN = 1 << 12;
  private static final int MOST_RECENT = 1 << 13;
  private static final long PERIOD = TimeUnit.MILLISECONDS.toNanos(50);
  private static final long RETRY = TimeUnit.SECONDS.toNanos(10);
  private static final int IDLE_PERIODS_TO_END = 100;

  /** What a tracer knows of its spans. It is asked on our thread alone. */
  public interface Spans {
    String traceId(Object span);

    /** Whether it has no parent in this process, and has a name to tell. */
    boolean isNamedRoot(Object span);

    /** Null until it has ended. */
    @Nullable String finalName(Object span);
  }

  private final Spans spans;
  private final AtomicReferenceArray<@Nullable Object> slots = new AtomicReferenceArray<>(SLOTS);
  private final AtomicLong offered = new AtomicLong();
  private final AtomicBoolean running = new AtomicBoolean();
  private final Map<String, Integer> numbers = new HashMap<>();
  private volatile long failedAt = System.nanoTime() - RETRY;
  private long taken;

  public RootSpanWatch(Spans spans) {
    this.spans = spans;
  }

  /** Takes a span with which a thread enters a trace. It never waits and never throws. */
  public void entered(Object span) {
    if (RequestLog.isWanted() && (running.get() || start())) {
      slots.lazySet((int) offered.getAndIncrement() & (SLOTS - 1), span);
    }
  }

  private boolean start() {
    if (System.nanoTime() - failedAt < RETRY) {
      RequestLog.miss();
      return false;
    }
    if (running.compareAndSet(false, true)) {
      try {
        // The look at the limit on threads reads files, which a request must not wait for.
        Daemons.create(THREAD, this::watch).start();
      } catch (RuntimeException | OutOfMemoryError | LinkageError noRoom) {
        failedAt = System.nanoTime();
        running.set(false);
      }
    }
    return true;
  }

  private void watch() {
    Set<String> recent = new LinkedHashSet<>();
    Map<String, Object> open = new LinkedHashMap<>();
    try {
      Daemons.requireRoomFor(THREAD);
      for (int idle = 0; RequestLog.isWanted() && idle < IDLE_PERIODS_TO_END; ) {
        LockSupport.parkNanos(PERIOD);
        idle = offered.get() == taken && open.isEmpty() ? idle + 1 : 0;
        take(recent, open);
        open.entrySet().removeIf(root -> published(root.getKey(), root.getValue()));
      }
      take(recent, open);
    } catch (RuntimeException | OutOfMemoryError | LinkageError failure) {
      // The capture says that its count of requests is not known.
      failedAt = System.nanoTime();
      RequestLog.miss();
    } finally {
      running.set(false);
    }
  }

  /** A trace is entered again on each thread that works for it, and counts once. */
  private void take(Set<String> recent, Map<String, Object> open) {
    long end = offered.get();
    long missed = Math.max(0, end - taken - SLOTS);
    if (missed > 0) {
      RequestLog.miss();
    }
    for (taken += missed; taken < end; taken++) {
      Object span = slots.getAndSet((int) taken & (SLOTS - 1), null);
      if (span != null) {
        String trace = spans.traceId(span);
        if (!open.containsKey(trace) && recent.add(trace)) {
          RequestLog.count(lowHalf(trace));
        }
        if (!open.containsKey(trace) && spans.isNamedRoot(span)) {
          open.put(trace, span);
        }
        dropOldest(recent, MOST_RECENT);
        dropOldest(open.keySet(), MOST_OPEN);
      }
    }
  }

  private boolean published(String trace, Object span) {
    String name = spans.finalName(span);
    if (name != null) {
      int number =
          numbers.size() < RequestLog.OTHER_NAME
              ? numbers.computeIfAbsent(name, RequestLog::define)
              : numbers.getOrDefault(name, RequestLog.OTHER_NAME);
      RequestLog.publish(lowHalf(trace), number);
    }
    return name != null;
  }

  private static long lowHalf(String traceId) {
    return HexFormat.fromHexDigitsToLong(traceId, 16, 32);
  }

  private static void dropOldest(Set<String> traces, int most) {
    if (traces.size() > most) {
      traces.remove(traces.iterator().next());
    }
  }
}
