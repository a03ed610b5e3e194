package io.stackweave.internal.diagnosis.rules.memory;

import io.stackweave.Event;
import io.stackweave.internal.definitions.vitals.Counter;
import io.stackweave.internal.definitions.vitals.Mark;
import io.stackweave.internal.diagnosis.evidence.Evidence;
import io.stackweave.internal.diagnosis.evidence.Site;
import io.stackweave.internal.diagnosis.evidence.Stacks;
import io.stackweave.internal.diagnosis.evidence.Trend;
import io.stackweave.internal.diagnosis.finding.Finding;
import io.stackweave.internal.diagnosis.finding.Kind;
import io.stackweave.internal.diagnosis.finding.Rule;
import io.stackweave.internal.diagnosis.finding.Severity;
import io.stackweave.internal.diagnosis.finding.Words;
import io.stackweave.internal.output.text.Wording;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** The collector takes much of the application's time. */
public final class GcPressure implements Rule {
  /** G1 aims at 8% and the parallel collector at 1%, and both grow the heap to stay below. */
  private static final double PAUSED = 0.1;

  private static final double SPIRAL = 0.5;

  /** A concurrent collector that hardly rests is about to make threads wait for memory. */
  private static final double ALWAYS_CYCLING = 0.8;

  /** A single pause from which health checks and callers time out. */
  private static final long LONG_PAUSE_NANOS = 1_000_000_000;

  private static final Pattern ASKS = Pattern.compile("java\\.lang\\.Runtime\\.gc");

  static boolean isSuffered(Evidence evidence) {
    return paused(evidence) >= PAUSED
        || evidence.trend(Counter.CONCURRENT_TIME).share() >= ALWAYS_CYCLING
        || longest(evidence).filter(mark -> mark.durationNanos() >= LONG_PAUSE_NANOS).isPresent();
  }

  @Override
  public Set<Event> wants(Evidence evidence) {
    return isSuffered(evidence) && asker(evidence).isEmpty() ? Set.of(Event.ALLOC) : Set.of();
  }

  @Override
  public List<Finding> find(Evidence evidence) {
    if (!isSuffered(evidence)) {
      return List.of();
    }
    double paused = paused(evidence);
    double cycling = evidence.trend(Counter.CONCURRENT_TIME).share();
    Finding finding =
        new Finding(
            Kind.GC_PRESSURE,
            paused >= SPIRAL ? Severity.CRITICAL : Severity.WARNING,
            cycling >= ALWAYS_CYCLING && paused < PAUSED
                ? "The collector hardly rests: it ran for "
                    + Words.percent(Math.min(1, cycling))
                    + " of the time."
                : "Collections stop the application for "
                    + Words.percent(paused)
                    + " of the time.");
    long full = evidence.trend(Counter.FULL_COLLECTIONS).increase();
    long young = evidence.trend(Counter.YOUNG_COLLECTIONS).increase();
    if (full + young > 0) {
      finding.because(
          "There were "
              + Words.number(young)
              + " young and "
              + Words.number(full)
              + " full ones"
              + longest(evidence)
                  .map(mark -> ", the longest of " + Wording.time(mark.durationNanos()))
                  .orElse("")
              + ".");
    }
    Trend after = evidence.trend(Counter.HEAP_AFTER_GC);
    if (after.isKnown()) {
      finding.because(
          "The last one left "
              + Wording.size(after.last())
              + " of "
              + Wording.size(evidence.trend(Counter.HEAP_MAX).last())
              + " in use.");
    }
    return List.of(blame(finding, evidence));
  }

  private static Finding blame(Finding finding, Evidence evidence) {
    Site asker = asker(evidence).orElse(null);
    if (asker != null) {
      asker.methods().forEach(finding::at);
      return finding
          .because(asker + " asks for them, through " + asker.call() + ".")
          .shownIn(asker.recording(), asker.method())
          .next("Remove that call, or start the JVM with -XX:+ExplicitGCInvokesConcurrent.");
    }
    Stacks allocations = evidence.profile(Event.ALLOC);
    Site site = allocations == null ? null : allocations.heaviest(sample -> true).orElse(null);
    if (allocations != null && site != null) {
      double seconds = site.recording().header().durationNanos() / 1e9;
      site.methods().forEach(finding::at);
      finding
          .because(
              site
                  + " allocates "
                  + Wording.size((long) (site.weight() / seconds))
                  + " a second, which is "
                  + Words.percent((double) site.weight() / allocations.total())
                  + " of all.")
          .sufferedAt(site.method())
          .shownIn(site.recording(), site.method());
    }
    Stacks wall = evidence.profile(Event.WALL);
    return finding
        .shownIn(wall == null ? null : wall.recording(), "")
        .next(evidence.profileCommand(Event.ALLOC, "-o alloc.html"));
  }

  /** Whoever waits in System.gc() for a good part of the pauses has asked for them. */
  private static Optional<Site> asker(Evidence evidence) {
    Stacks wall = evidence.profile(Event.WALL);
    return wall == null
        ? Optional.empty()
        : wall.heaviest(wall.through(ASKS)).filter(site -> site.average() >= paused(evidence) / 3);
  }

  /** Without the wait for threads to stop, which is no work of the collector's. */
  private static double paused(Evidence evidence) {
    return evidence.vitals().marks(Mark.Kind.GC).stream()
            .mapToDouble(mark -> mark.durationNanos() - mark.reachNanos())
            .sum()
        / evidence.watchedNanos();
  }

  private static Optional<Mark> longest(Evidence evidence) {
    return evidence.vitals().marks(Mark.Kind.GC).stream()
        .filter(mark -> mark.count() == 1 && 2 * mark.reachNanos() < mark.durationNanos())
        .max(Comparator.comparingLong(Mark::durationNanos));
  }
}
