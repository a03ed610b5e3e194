package io.stackweave.internal.output.slice;

import io.stackweave.Settings;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.output.analysis.Ticks;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A part of a capture, counted from its start: from one time to just before another.
 *
 * @param toNanos may lie past the capture's end
 * @param fromClock takes the place of {@code fromNanos} once the capture is known; likewise the
 *     next
 */
public record TimeRange(
    long fromNanos, long toNanos, @Nullable ClockTime fromClock, @Nullable ClockTime toClock) {
  public static final TimeRange ALL = new TimeRange(0, Long.MAX_VALUE);

  public TimeRange(long fromNanos, long toNanos) {
    this(fromNanos, toNanos, null, null);
  }

  /** Reads durations such as {@code 5s}, and clock times. An empty one leaves that end open. */
  public static TimeRange parse(String from, String to) {
    ClockTime fromClock = ClockTime.parse("from", from);
    ClockTime toClock = ClockTime.parse("to", to);
    Settings ends =
        Settings.empty()
            .with(Map.of("from", fromClock == null ? from : "", "to", toClock == null ? to : ""));
    TimeRange range =
        new TimeRange(
            ends.duration("from", Duration.ZERO).toNanos(),
            ends.duration("to", Duration.ofNanos(Long.MAX_VALUE)).toNanos(),
            fromClock,
            toClock);
    if (range.fromNanos >= range.toNanos) {
      throw new IllegalArgumentException(
          "The range from "
              + seconds(range.fromNanos)
              + " to "
              + seconds(range.toNanos)
              + " is empty; to must be later than from, and both count from the capture's start");
    }
    return range;
  }

  /** Refuses a range that has no part in a capture of this length. */
  public void checkWithin(long durationNanos) {
    if (!equals(ALL) && fromNanos >= durationNanos) {
      throw new IllegalArgumentException(
          "The range begins at "
              + seconds(fromNanos)
              + ", but the capture is only "
              + seconds(durationNanos)
              + " long; from and to count from its start");
    }
  }

  /** The part of this range that a capture has. */
  public TimeRange in(Recording recording) {
    Header header = recording.header();
    if (!equals(ALL) && !header.hasTimes()) {
      throw new IllegalArgumentException(
          "from and to need the times of the samples, which JSON and collapsed files do not keep;"
              + " save the capture as otf2 or jfr");
    }
    checkWithin(header.durationNanos());
    long from = fromClock == null ? fromNanos : Math.max(0, fromClock.since(header));
    long to = Math.min(toClock == null ? toNanos : toClock.since(header), header.durationNanos());
    ClockTime clock = fromClock == null ? toClock : fromClock;
    if (clock != null && from >= to) {
      throw new IllegalArgumentException(
          "The range has no part in the capture, which ran from "
              + clock.describe(header)
              + "; give times within that, the earlier first. A Z after a time means UTC");
    }
    return new TimeRange(from, to);
  }

  /** The part of a sample that lies in the range, if any. */
  @Nullable Sample cut(Sample sample, Ticks ticks, long startNanos) {
    long earlier = ticks.weightBefore(sample, fromNanos);
    long weight = ticks.weightBefore(sample, toNanos) - earlier;
    // The ticks stay where they were, so that a part of this part is that part of the whole.
    long offset = ticks.first(sample) + earlier * ticks.step(sample);
    return weight == 0
        ? null
        : new Sample(
            startNanos + offset,
            sample.location(),
            sample.context(),
            weight,
            sample.state(),
            sample.span(),
            sample.virtualThreadId());
  }

  /** To the millisecond, which three digits would not give in a long capture. */
  static String seconds(long nanos) {
    return BigDecimal.valueOf(nanos / 1_000_000, 3).stripTrailingZeros().toPlainString() + " s";
  }
}
