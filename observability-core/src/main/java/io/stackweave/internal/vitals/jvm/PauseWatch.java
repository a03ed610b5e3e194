package io.stackweave.internal.vitals.jvm;

import io.stackweave.internal.definitions.vitals.Mark;
import io.stackweave.internal.hotspot.tables.Statics;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Turns the VM's running totals into marks. The collector's pauses are as its log has them. Other
 * safepoints, and the wait for threads to stop for a collection, are marks of their own. However
 * seldom it looks, the totals are right.
 */
public final class PauseWatch {
  /** Shorter safepoints are summed, for up to a second. */
  private static final long SHORT_NANOS = 1_000_000, SUMMING_NANOS = 1_000_000_000;

  private final VmView vm;
  private final VmClock clock;
  private final List<CollectorPauses> collectors;
  private final Consumer<Mark> marks;
  private final Runnable afterCollection;
  private final long countAt, stateAt;

  /** What is in marks already. */
  private Safepoints marked;

  /** What the collector's marks have taken of the safepoints since. */
  private long collections, collectionNanos;

  private long lastLook, lastSettled, lastBegin;
  private boolean stopped;
  private @Nullable Mark shortOnes;

  PauseWatch(VmView vm, long now, Consumer<Mark> marks, Runnable afterCollection) {
    this.vm = vm;
    this.marks = marks;
    this.afterCollection = afterCollection;
    vm.refresh();
    clock = new VmClock(vm, now);
    collectors = CollectorPauses.allOf(vm);
    countAt = vm.perf.address(Safepoints.COUNT);
    stateAt = vm.symbol(Statics.SAFEPOINT_STATE);
    marked = Safepoints.read(vm);
    for (CollectorPauses collector : collectors) {
      collector.read();
      collector.catchUp();
    }
    stopped = isInSafepoint();
    if (stopped) {
      marked = new Safepoints(marked.count() - 1, marked.nanos(), marked.reachNanos());
    }
    lastLook = lastSettled = now;
  }

  /** Whether the last look found the application stopped. */
  public boolean isStopped() {
    return stopped;
  }

  /** Marks what has ended since the last look. With no safepoint since, it reads one word. */
  public void look(long now) {
    if (vm.memory.counter(countAt, Long.BYTES) == marked.count() && !stopped) {
      lastSettled = now;
    } else {
      vm.refresh();
      Safepoints totals = Safepoints.read(vm);
      markCollections();
      stopped = isInSafepoint();
      // A safepoint that began while this was read is not yet in the totals.
      if (!stopped
          && totals.nanos() > marked.nanos()
          && vm.memory.counter(countAt, Long.BYTES) == totals.count()) {
        markTheRest(totals, now);
      }
    }
    lastLook = now;
    if (shortOnes != null && now - shortOnes.startNanos() > SUMMING_NANOS) {
      flushShortOnes();
    }
  }

  /** Marks all that can be marked now. Returns the part so far of a pause that is under way. */
  public Optional<Mark> flush(long now) {
    look(now);
    flushShortOnes();
    for (CollectorPauses collector : collectors) {
      if (collector.isRunning()) {
        return Optional.of(collector.soFar(clock, now));
      }
    }
    LastSafepoint last = stopped ? LastSafepoint.read(vm, clock) : null;
    if (last == null || last.hasEnded() || collects(last)) {
      return Optional.empty();
    }
    long nanos = Math.max(0, now - clock.ours(last.begin()));
    long reach = last.reached() < last.begin() ? nanos : last.reached() - last.begin();
    return Optional.of(new Mark(last.kind(), now - nanos, 0, nanos, 1, reach, last.operation()));
  }

  private boolean isInSafepoint() {
    boolean found = stateAt != 0 && vm.memory.i32(stateAt) != 0;
    for (CollectorPauses collector : collectors) {
      found |= collector.isRunning();
    }
    return found;
  }

  private void markCollections() {
    long latestEntry = 0;
    for (CollectorPauses collector : collectors) {
      collector.read();
      latestEntry = Math.max(latestEntry, collector.lastEntry());
    }
    boolean collected = false;
    for (CollectorPauses collector : collectors) {
      if (collector.hasNews()) {
        collected = true;
        // The end is noted just before the time is added, so a look may fall between.
        clock.saw(collector.lastExit(), lastLook - SHORT_NANOS, System.nanoTime());
        collector.mark(clock, lastLook, latestEntry, this::markCollection);
      }
      collector.catchUp();
    }
    if (collected) {
      afterCollection.run();
    }
  }

  private void markCollection(Mark mark) {
    collections += mark.count();
    collectionNanos += mark.durationNanos();
    marks.accept(mark);
  }

  private void markTheRest(Safepoints totals, long now) {
    long nanos = Math.max(0, totals.nanos() - marked.nanos() - collectionNanos);
    long count = Math.max(0, totals.count() - marked.count() - collections);
    long reach = Math.min(nanos, Math.max(0, totals.reachNanos() - marked.reachNanos()));
    Mark.Kind kind = vm.usesShenandoah ? Mark.Kind.GC : Mark.Kind.SAFEPOINT;
    // The trifle around a collection is not worth the reads.
    Mark last = count > 0 || nanos >= SHORT_NANOS ? lastOne(nanos) : null;
    long until = now;
    if (last != null) {
      add(last);
      nanos -= last.durationNanos();
      count = Math.max(0, count - last.stops());
      reach = Math.max(0, Math.min(nanos, reach - last.reachNanos()));
      kind = last.kind();
      until = last.stops() > 0 ? last.startNanos() : now;
    }
    // The VM's total runs on while it wakes the threads. On a busy machine they take its core, so
    // that goes on for milliseconds after the pause.
    boolean waited = count == 0 && collections > 0 && kind == Mark.Kind.SAFEPOINT;
    nanos = waited ? reach : nanos;
    if (nanos > 0) {
      long from = Math.min(lastSettled, until - nanos);
      String detail = waited ? Mark.BEFORE_COLLECTION : "";
      add(new Mark(kind, from, until - from, nanos, waited ? collections : count, reach, detail));
    }
    marked = totals;
    collections = collectionNanos = 0;
    lastSettled = now;
  }

  /** The latest safepoint, or the wait for it if it was the collector's. */
  private @Nullable Mark lastOne(long mostNanos) {
    LastSafepoint last = LastSafepoint.read(vm, clock);
    if (last == null || !last.hasEnded() || last.begin() == lastBegin) {
      return null;
    }
    lastBegin = last.begin();
    clock.saw(last.end(), lastSettled - SHORT_NANOS, System.nanoTime());
    long start = clock.ours(last.begin());
    long reach = Math.min(mostNanos, Math.max(0, last.reached() - last.begin()));
    if (collects(last)) {
      return new Mark(Mark.Kind.SAFEPOINT, start, 0, reach, 1, reach, Mark.BEFORE_COLLECTION);
    }
    long nanos = Math.min(mostNanos, last.end() - last.begin());
    return new Mark(last.kind(), start, 0, nanos, 1, reach, last.operation());
  }

  private boolean collects(LastSafepoint safepoint) {
    boolean found = false;
    for (CollectorPauses collector : collectors) {
      found |= collector.lastEntry() >= safepoint.begin();
    }
    return found;
  }

  private void add(Mark mark) {
    long reach = mark.reachNanos();
    if (mark.kind() == Mark.Kind.GC && reach > 0) {
      long start = mark.startNanos();
      long span = mark.spanNanos() - reach;
      long nanos = mark.durationNanos() - reach;
      long waitSpan = span > nanos ? mark.spanNanos() : 0;
      add(
          new Mark(
              Mark.Kind.SAFEPOINT,
              start,
              waitSpan,
              reach,
              mark.count(),
              reach,
              Mark.BEFORE_COLLECTION));
      add(
          new Mark(
              Mark.Kind.GC, start + reach, span, nanos, mark.count(), 0, "concurrent collection"));
    } else if (mark.durationNanos() >= SHORT_NANOS || mark.kind() == Mark.Kind.GC) {
      marks.accept(mark);
    } else if (mark.durationNanos() > 0) {
      shortOnes = shortOnes == null ? mark : shortOnes.plus(mark);
    }
  }

  private void flushShortOnes() {
    if (shortOnes != null) {
      marks.accept(shortOnes);
      shortOnes = null;
    }
  }
}
