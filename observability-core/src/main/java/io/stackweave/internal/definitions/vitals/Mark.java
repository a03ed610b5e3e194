package io.stackweave.internal.definitions.vitals;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A time in which the application stood still, or the sum of several that cannot be told apart.
 *
 * @param startNanos since the epoch
 * @param spanNanos the stretch of time in which it lies; its duration, if its place is known
 * @param durationNanos how long the application stood still in that stretch. Throttled time is
 *     summed over the cores, as the kernel has it, so it may be longer than the stretch.
 * @param count how many pauses it sums, or periods of the quota. It is 0 for the time that the JVM
 *     spends around pauses which other marks count.
 * @param reachNanos the part of the duration in which the JVM waited for its threads to stop
 * @param detail as in {@code full collection: System.gc()}, or empty
 */
public record Mark(
    Kind kind,
    long startNanos,
    long spanNanos,
    long durationNanos,
    long count,
    long reachNanos,
    String detail) {

  /**
   * The detail of a safepoint that is only the wait before a collection, which has its own mark.
   */
  public static final String BEFORE_COLLECTION = "waiting for threads to stop for a collection";

  /** What stopped the application. */
  public enum Kind {
    GC,
    /** A safepoint that was not the collector's. */
    SAFEPOINT,
    /** The container had used up its CPU quota. It may overlap a pause. */
    THROTTLED;

    /** Null for a name that only a later release knows. */
    public static @Nullable Kind named(String name) {
      for (Kind kind : values()) {
        if (kind.toString().equals(name)) {
          return kind;
        }
      }
      return null;
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public Mark {
    if (durationNanos < 0 || count < 0 || reachNanos < 0) {
      throw new IllegalArgumentException("A mark has a negative duration or count");
    }
    spanNanos = Math.max(spanNanos, kind == Kind.THROTTLED ? 0 : durationNanos);
  }

  /** One pause whose start and end are known. */
  public static Mark of(Kind kind, long startNanos, long durationNanos, String detail) {
    return new Mark(kind, startNanos, durationNanos, durationNanos, 1, 0, detail);
  }

  public long endNanos() {
    return startNanos + spanNanos;
  }

  public Mark startingAt(long nanos) {
    return new Mark(kind, nanos, spanNanos, durationNanos, count, reachNanos, detail);
  }

  /** Its detail without the cause, as in {@code full collection}. */
  public String name() {
    if (kind != Kind.GC) {
      return kind.toString();
    }
    return detail.isEmpty() ? "collection" : detail.split(": ", 2)[0];
  }

  /** How many times the application was stopped, of those that no other mark counts. */
  public long stops() {
    return detail.equals(BEFORE_COLLECTION) ? 0 : count;
  }

  /** Whether the JVM itself stopped its threads. */
  public boolean isPause() {
    return kind != Kind.THROTTLED;
  }

  /** The part between two times, if any. A sum is taken to be spread evenly. */
  public @Nullable Mark between(long fromNanos, long toNanos) {
    if (startNanos >= fromNanos && startNanos < toNanos && endNanos() <= toNanos) {
      return this;
    }
    long start = Math.max(startNanos, fromNanos);
    long span = Math.min(endNanos(), toNanos) - start;
    if (span <= 0) {
      return null;
    }
    double share = (double) span / spanNanos;
    return new Mark(
        kind,
        start,
        span,
        Math.round(durationNanos * share),
        Math.max(Math.min(1, count), Math.round(count * share)),
        Math.round(reachNanos * share),
        detail);
  }

  /** The sum of two marks of one kind. */
  public Mark plus(Mark other) {
    long start = Math.min(startNanos, other.startNanos);
    return new Mark(
        kind,
        start,
        Math.max(endNanos(), other.endNanos()) - start,
        durationNanos + other.durationNanos,
        detail.equals(other.detail) ? count + other.count : stops() + other.stops(),
        reachNanos + other.reachNanos,
        detail.equals(other.detail)
            ? detail
            : kind == Kind.GC && name().equals(other.name()) ? name() : "");
  }
}
