package io.stackweave.internal.store.history;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.RootSpans;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.Samples;
import io.stackweave.internal.definitions.properties.SingleWaits;
import io.stackweave.internal.definitions.vitals.Vitals;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Joins periods of one event, given oldest first, into one recording. It keeps none of them. */
public final class PeriodJoiner {
  /** Periods follow each other at once, but the clock that dates them may be adjusted. */
  private static final long LEAST_HOLE = TimeUnit.MILLISECONDS.toNanos(50);

  private static final int MAX_HOLE_NOTES = 5;

  private final Definitions.Builder definitions = new Definitions.Builder();
  private final Samples samples = new Samples();
  private final Vitals.Builder vitals = new Vitals.Builder();
  private final Map<Location, Integer> locations = new HashMap<>();
  private final Map<Integer, Long> lastTimes = new HashMap<>();
  private final Set<String> notes = new LinkedHashSet<>();
  private final List<String> merged = new ArrayList<>();
  private final Map<Long, String> rootSpans = new HashMap<>();
  private final SplitWaits split = new SplitWaits(samples);
  private final long wantedStart;
  private @Nullable Header last;
  private long start;
  private long end;
  private long lost;
  private int holes;

  /** What lies before that time, in nanoseconds since the epoch, is left out. */
  public PeriodJoiner(long wantedStart) {
    this.wantedStart = wantedStart;
  }

  public static long end(Recording period) {
    return period.header().startNanos() + period.header().durationNanos();
  }

  public void add(Recording period) {
    Header header = period.header();
    if (end(period) <= wantedStart) {
      return;
    }
    if (last == null) {
      start = Math.max(wantedStart, header.startNanos());
    } else if (header.startNanos() - end > LEAST_HOLE && ++holes <= MAX_HOLE_NOTES) {
      note("Nothing is known from " + offset(end) + " to " + offset(header.startNanos()) + ".");
    }
    last = header;
    end = Math.max(end, end(period));
    lost += header.lost();
    notes.addAll(header.notes());
    if (!header.property(SingleWaits.MERGED).isEmpty()) {
      merged.add(header.property(SingleWaits.MERGED));
    }
    rootSpans.putAll(RootSpans.of(header).names());
    split.begin(period);
    addSamples(period);
    vitals.add(period.vitals().between(wantedStart, Long.MAX_VALUE));
  }

  public void note(String note) {
    notes.add(note);
  }

  /** Says so if the periods began later than was wanted. */
  public void noteIfShorter(String holder) {
    if (start > wantedStart) {
      note(holder + " holds only the last " + TimeUnit.NANOSECONDS.toSeconds(end - start) + " s.");
    }
  }

  /** At least one period must have ended after the wanted start. */
  public Recording finish(long id, String reason) {
    Header newest = Objects.requireNonNull(last);
    if (holes > MAX_HOLE_NOTES) {
      note((holes - MAX_HOLE_NOTES) + " later stretches of time are missing too.");
    }
    newest = newest.withRootSpans(new RootSpans(rootSpans).usedBy(samples));
    if (!merged.isEmpty()) {
      newest = newest.withProperties(Map.of(SingleWaits.MERGED, String.join(",", merged)));
    }
    return new Recording(
        new Header(
            id,
            newest.generator(),
            start,
            end - start,
            lost,
            -1,
            reason,
            List.copyOf(notes),
            newest.host(),
            newest.pid(),
            newest.vm(),
            newest.properties()),
        definitions.build(),
        samples,
        vitals.build());
  }

  private void addSamples(Recording period) {
    Map<Integer, Integer> contexts = new HashMap<>();
    for (Sample sample : period.samples()) {
      Location thread = period.definitions().locations().get(sample.location());
      long weight = weightInside(sample, thread, period.header().generator());
      if (weight > 0) {
        int location = locations.computeIfAbsent(thread, definitions::location);
        int context =
            contexts.computeIfAbsent(
                sample.context(), own -> definitions.stack(period.definitions().stack(own)));
        long time = lastTimes.merge(location, Math.max(start, sample.timeNanos()), Math::max);
        split.add(
            sample,
            new Sample(
                time,
                location,
                context,
                weight,
                sample.state(),
                sample.span(),
                sample.virtualThreadId()));
      }
    }
  }

  /** A sleeping thread's sample reaches forward in time, so the part of it inside counts. */
  private long weightInside(Sample sample, Location thread, InterruptGenerator generator) {
    if (sample.timeNanos() >= wantedStart) {
      return sample.weight();
    }
    return generator.event() == Event.WALL && !thread.isCountedIn(sample)
        ? sample.weight() + Math.floorDiv(sample.timeNanos() - wantedStart, generator.periodNanos())
        : 0;
  }

  private String offset(long nanos) {
    return String.format(Locale.ROOT, "%.1f s", (nanos - start) / 1e9);
  }
}
