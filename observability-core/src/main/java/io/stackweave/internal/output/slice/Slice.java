package io.stackweave.internal.output.slice;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import java.util.List;
import java.util.Locale;

/**
 * The samples that a reader asked for. What it leaves out is said in the result's notes.
 *
 * @param threads the terms of a {@link ThreadChoice}; none for all threads
 * @param waiters likewise, in a lock profile: their waits, and the holders of those locks
 * @param traceId the trace to keep, or empty for all
 * @param rootSpan a glob for the name of the root spans to keep, or empty for all
 * @param focus a glob for the function that stacks must pass through, or empty
 * @param slowerThanNanos the least length of the waits and traces to keep, or 0 for all samples
 */
public record Slice(
    TimeRange range,
    List<String> threads,
    List<String> waiters,
    String traceId,
    String rootSpan,
    String focus,
    long slowerThanNanos,
    Idle idle) {
  /** What becomes of a wall profile's idle threads. */
  public enum Idle {
    KEPT,
    /** Kept even among the slow waits, since they were asked for. */
    WANTED,
    DROPPED,
    /** For a reader who did not ask: they stay if nothing else would, or if they were named. */
    DROPPED_BY_DEFAULT;

    boolean keeps() {
      return this == KEPT || this == WANTED;
    }
  }

  public Slice {
    threads = List.copyOf(threads);
    waiters = List.copyOf(waiters);
  }

  public static Slice ofTrace(String traceId) {
    return new Slice(
        TimeRange.ALL, List.of(), List.of(), checkedTraceId(traceId), "", "", 0, Idle.KEPT);
  }

  /** A recording without its last stretch of time. */
  public static Recording withoutEnd(Recording whole, long nanos) {
    TimeRange range = new TimeRange(0, Math.max(1, whole.header().durationNanos() - nanos));
    return new Slice(range, List.of(), List.of(), "", "", "", 0, Idle.KEPT).apply(whole);
  }

  public static String checkedTraceId(String traceId) {
    String id = traceId.strip().toLowerCase(Locale.ROOT);
    if (!id.matches("[0-9a-f]{32}")) {
      String shown = id.length() > 64 ? id.substring(0, 64) + "..." : id;
      throw new IllegalArgumentException(
          "The trace id is \"" + shown + "\"; give 32 hexadecimal digits");
    }
    return id;
  }

  /** Whether it may leave anything out of a recording. */
  public boolean changes(Recording whole) {
    return narrows() || (!idle.keeps() && whole.header().event() == Event.WALL);
  }

  /** In a lock profile, threads that only waited stand for the holders of their locks too. */
  public Slice throughWaiters(Recording whole) {
    boolean onlyWaited =
        whole.header().event() == Event.LOCK
            && !threads.isEmpty()
            && waiters.isEmpty()
            && whole.samples().stream()
                .noneMatch(ThreadChoice.of(threads, whole).and(Sample::holder));
    return onlyWaited
        ? new Slice(range, List.of(), threads, traceId, rootSpan, focus, slowerThanNanos, idle)
        : this;
  }

  public Recording apply(Recording whole) {
    return changes(whole) ? new Cut(this, whole).make(narrows()) : whole;
  }

  private boolean narrows() {
    return !(range.equals(TimeRange.ALL)
        && threads.isEmpty()
        && waiters.isEmpty()
        && traceId.isEmpty()
        && rootSpan.isEmpty()
        && focus.isEmpty()
        && slowerThanNanos == 0);
  }
}
