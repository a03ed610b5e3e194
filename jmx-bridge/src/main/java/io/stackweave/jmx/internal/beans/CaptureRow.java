package io.stackweave.jmx.internal.beans;

import io.stackweave.Capture;
import io.stackweave.CaptureOptions;
import io.stackweave.CaptureSummary;
import io.stackweave.Event;
import io.stackweave.Unit;
import io.stackweave.internal.bridge.Formats;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Locale;

/**
 * One capture in the table of captures.
 *
 * @param failure why it failed, or empty
 */
public record CaptureRow(
    long id,
    String event,
    String state,
    int percentDone,
    String start,
    long durationMillis,
    double intervalMillis,
    long count,
    String unit,
    long lost,
    String reason,
    String failure) {
  /** The reason names no length, since the history may be shorter than was asked for. */
  public static final String FROM_HISTORY = "from continuous mode's history";

  public static CaptureRow of(CaptureSummary capture) {
    long elapsed = Duration.between(capture.start(), Instant.now()).toMillis();
    long percent = 100 * Math.max(0, elapsed) / Math.max(1, capture.duration().toMillis());
    String state =
        !capture.failure().isEmpty() ? "failed" : capture.finished() ? "finished" : "running";
    return new CaptureRow(
        capture.id(),
        capture.event().toString(),
        state,
        state.equals("running") ? (int) Math.min(99, percent) : 100,
        capture.start().truncatedTo(ChronoUnit.SECONDS).toString(),
        capture.duration().toMillis(),
        capture.interval().toNanos() / 1e6,
        capture.count(),
        capture.event().unit().toString(),
        capture.lost(),
        capture.reason(),
        capture.failure());
  }

  static CaptureRow of(Capture capture) {
    return new CaptureRow(
        capture.id(),
        capture.event().toString(),
        "finished",
        100,
        capture.start().truncatedTo(ChronoUnit.SECONDS).toString(),
        capture.duration().toMillis(),
        capture.interval().toNanos() / 1e6,
        capture.count(),
        capture.event().unit().toString(),
        capture.lost(),
        capture.reason(),
        "");
  }

  /** Such as {@code #3 cpu, 40% of 30.0 s, 1200 samples}. */
  String line() {
    String remark = failure.isEmpty() ? reason : "failed: " + failure;
    return "#"
        + id
        + " "
        + event
        + ", "
        + getSummary()
        + (remark.isEmpty() ? "" : " (" + remark + ")");
  }

  /** Its length and size, for people. As a getter, it is in the actuator's JSON too. */
  public String getSummary() {
    if (event.equals(Event.RETAINED.toString())) {
      return state.equals("running") ? "reading the heap" : amount(count) + " kept";
    }
    String size =
        event.equals(Event.SNAPSHOT.toString())
            ? count + " threads"
            : String.format(
                Locale.ROOT,
                "%s%.1f s, %s",
                percentDone < 100 ? percentDone + "% of " : "",
                durationMillis / 1e3,
                countsSamples() ? count + " samples" : amount(count));
    return size
        + (lost > 0 ? ", " + (countsSamples() ? Long.toString(lost) : amount(lost)) + " lost" : "");
  }

  private boolean countsSamples() {
    return unit.equals(Unit.INTERVALS.toString()) || event.equals(Event.SNAPSHOT.toString());
  }

  private String amount(long value) {
    return Formats.amount(CaptureOptions.event(event), value);
  }
}
