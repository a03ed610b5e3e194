package io.stackweave.internal.vitals;

import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.vitals.Mark;
import io.stackweave.internal.definitions.vitals.Vitals;
import io.stackweave.internal.output.analysis.PausedStacks;
import java.util.ArrayList;
import java.util.List;

/** The vital signs of one capture, as they come. Times are those of {@link System#nanoTime}. */
public final class VitalsLog {
  /** What a log is for. */
  public enum Use {
    /** The values of one moment. */
    DUMP,
    /** Every gauge is read at its start and its end, and every long pause is told apart. */
    PROFILE,
    /** One of an endless row, in which the cost matters most. */
    PERIOD
  }

  final Use use;
  final Vitals.Builder gathered = new Vitals.Builder();
  final List<String> notes = new ArrayList<>();

  VitalsLog(Use use) {
    this.use = use;
  }

  /**
   * Once the log is closed, gives a recording its vital signs. For any thread.
   *
   * @param startNanos when the recording began
   */
  public Recording addTo(Recording recording, long startNanos) {
    Header header = recording.header();
    long shift = header.startNanos() - startNanos;
    long end = header.startNanos() + header.durationNanos();
    Vitals all = gathered.build();
    Vitals.Builder dated = new Vitals.Builder();
    for (Mark mark : all.marks()) {
      Mark moved = mark.startingAt(mark.startNanos() + shift);
      Mark inside = use == Use.DUMP ? moved : moved.between(header.startNanos(), end);
      if (inside != null) {
        dated.mark(inside);
      }
    }
    // The first and last readings are taken just outside, so that they are in no sample.
    all.counters()
        .forEach(
            (counter, series) -> {
              for (int i = 0; i < series.size(); i++) {
                long time = Math.min(end, series.timeNanos(i) + shift);
                dated.add(counter, Math.max(header.startNanos(), time), series.value(i));
              }
            });
    Header noted = header;
    for (String note : notes) {
      noted = noted.withNote(note);
    }
    return PausedStacks.apply(
        recording.withHeader(noted).withVitals(dated.add(recording.vitals()).build()));
  }
}
