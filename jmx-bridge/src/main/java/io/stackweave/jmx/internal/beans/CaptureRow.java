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

/** One capture in the table of captures. */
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
    String reason) {

  public static CaptureRow of(CaptureSummary capture) {
    long elapsed = Duration.between(capture.start(), Instant.now()).toMillis();
    long percent = 100 * Math.max(0, elapsed) / Math.max(1, capture.duration().toMillis());
    return new CaptureRow(
        capture.id(),
        capture.event().toString(),
        capture.finished() ? "finished" : "running",
        capture.finished() ? 100 : (int) Math.min(99, percent),
        capture.start().truncatedTo(ChronoUnit.SECONDS).toString(),
        capture.duration().toMillis(),
        capture.interval().toNanos() / 1e6,
        capture.count(),
        capture.event().unit().toString(),
        capture.lost(),
        capture.reason());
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
        capture.reason());
  }

  /** Such as {@code #3 cpu, 40% of 30.0 s, 1200 samples}. */
  String line() {
    String size =
        event.equals(Event.SNAPSHOT.toString())
            ? count + " threads"
            : String.format(
                Locale.ROOT,
                "%s%.1f s, %s",
                percentDone < 100 ? percentDone + "% of " : "",
                durationMillis / 1e3,
                countsSamples() ? count + " samples" : amount(count));
    return "#"
        + id
        + " "
        + event
        + ", "
        + size
        + (lost > 0 ? ", " + (countsSamples() ? Long.toString(lost) : amount(lost)) + " lost" : "")
        + (reason.isEmpty() ? "" : " (" + reason + ")");
  }

  private boolean countsSamples() {
    return unit.equals(Unit.INTERVALS.toString()) || unit.equals(Unit.THREADS.toString());
  }

  private String amount(long value) {
    return Formats.amount(CaptureOptions.event(event), value);
  }
}
