package io.stackweave.internal.store;

import static io.stackweave.internal.store.history.PeriodJoiner.end;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.store.history.PeriodJoiner;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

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

  synchronized Duration length(Event event) {
    List<Recording> all = periodsOf(event);
    return all.isEmpty()
        ? Duration.ZERO
        : Duration.ofNanos(end(all.get(all.size() - 1)) - all.get(0).header().startNanos());
  }

  private List<Recording> periodsOf(Event event) {
    return periods.stream().filter(period -> period.header().event() == event).toList();
  }

  /** Joins the periods of one event, from a while before the last one's end. There must be one. */
  synchronized Recording join(long id, Event event, Duration window, String reason) {
    List<Recording> all = periodsOf(event);
    if (all.isEmpty()) {
      throw new IllegalStateException(
          "Continuous mode holds no " + event + " samples; raise memory-limit");
    }
    PeriodJoiner joiner = new PeriodJoiner(end(all.get(all.size() - 1)) - window.toNanos());
    all.forEach(joiner::add);
    joiner.noteIfShorter("Continuous mode");
    return joiner.finish(id, reason);
  }
}
