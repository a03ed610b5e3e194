package io.stackweave.internal.store;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.Samples;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** The last periods of continuous mode, for as long as time and memory allow. Thread-safe. */
public final class History {
  private final long retentionNanos;
  private final long limitBytes;
  private final Deque<Recording> periods = new ArrayDeque<>();
  private long bytes;

  public History(Duration retention, long limitBytes) {
    retentionNanos = retention.toNanos();
    this.limitBytes = limitBytes;
  }

  public synchronized long bytes() {
    return bytes;
  }

  synchronized void add(Recording period) {
    periods.addLast(period);
    bytes += period.bytes();
    while (periods.size() > 1
        && (bytes > limitBytes || end(period) - end(periods.getFirst()) > retentionNanos)) {
      bytes -= periods.removeFirst().bytes();
    }
  }

  synchronized void clear() {
    periods.clear();
    bytes = 0;
  }

  /** Joins the periods of one event, from a while before the last one's end. There must be one. */
  synchronized Recording join(long id, Event event, Duration window, String reason) {
    List<Recording> all =
        periods.stream().filter(period -> period.header().event() == event).toList();
    if (all.isEmpty()) {
      throw new IllegalStateException(
          "Continuous mode holds no " + event + " samples; raise memory-limit");
    }
    Header last = all.get(all.size() - 1).header();
    long end = end(all.get(all.size() - 1));
    long start = Math.max(end - window.toNanos(), all.get(0).header().startNanos());
    Joiner joiner = new Joiner(start);
    Set<String> notes = new LinkedHashSet<>();
    long lost = 0;
    for (Recording period : all) {
      if (end(period) > start) {
        joiner.add(period);
        notes.addAll(period.header().notes());
        lost += period.header().lost();
      }
    }
    if (end - start < window.toNanos()) {
      notes.add(
          "Continuous mode holds only the last "
              + TimeUnit.NANOSECONDS.toSeconds(end - start)
              + " s.");
    }
    return new Recording(
        new Header(
            id,
            last.generator(),
            start,
            end - start,
            lost,
            -1,
            reason,
            List.copyOf(notes),
            last.host(),
            last.pid(),
            last.vm()),
        joiner.definitions.build(),
        joiner.samples);
  }

  private static long end(Recording period) {
    return period.header().startNanos() + period.header().durationNanos();
  }

  private static final class Joiner {
    final Definitions.Builder definitions = new Definitions.Builder();
    final Samples samples = new Samples();
    private final Map<Location, Integer> locations = new HashMap<>();
    private final Map<Integer, Long> lastTimes = new HashMap<>();
    private final long start;

    Joiner(long start) {
      this.start = start;
    }

    void add(Recording period) {
      Map<Integer, Integer> contexts = new HashMap<>();
      InterruptGenerator generator = period.header().generator();
      for (Sample sample : period.samples()) {
        // A sleeping thread's sample reaches forward in time, so the part of it inside the window
        // counts.
        long ticksBefore =
            generator.event() == Event.WALL
                ? -Math.floorDiv(sample.timeNanos() - start, generator.periodNanos())
                : sample.weight();
        long weight = sample.timeNanos() >= start ? sample.weight() : sample.weight() - ticksBefore;
        if (weight > 0) {
          int location =
              locations.computeIfAbsent(
                  period.definitions().locations().get(sample.location()), definitions::location);
          int context =
              contexts.computeIfAbsent(
                  sample.context(), own -> definitions.stack(period.definitions().stack(own)));
          long time = lastTimes.merge(location, Math.max(start, sample.timeNanos()), Math::max);
          samples.add(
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
  }
}
