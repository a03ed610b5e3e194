package io.stackweave.internal.diagnosis.rules.process;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.properties.Troubles;
import io.stackweave.internal.definitions.vitals.Mark;
import io.stackweave.internal.diagnosis.evidence.DumpedThreads;
import io.stackweave.internal.diagnosis.evidence.Evidence;
import io.stackweave.internal.diagnosis.evidence.Site;
import io.stackweave.internal.diagnosis.evidence.Stacks;
import io.stackweave.internal.diagnosis.finding.Finding;
import io.stackweave.internal.diagnosis.finding.Kind;
import io.stackweave.internal.diagnosis.finding.Rule;
import io.stackweave.internal.diagnosis.finding.Severity;
import io.stackweave.internal.diagnosis.finding.Words;
import io.stackweave.internal.output.text.Wording;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** All threads stand still outside of collections: one is slow to stop, or somebody asks often. */
public final class SafepointStall implements Rule {
  /** Threads stop within a millisecond, or within a time slice or two on a busy machine. */
  private static final long SLOW_REACH_NANOS = 50_000_000;

  private static final double LEAST_SHARE = 0.05;

  private static final Pattern ASKS_THE_VM = Pattern.compile("VMThread::execute");

  @Override
  public List<Finding> find(Evidence evidence) {
    return hang(evidence).or(() -> slowToStop(evidence)).or(() -> frequent(evidence)).stream()
        .toList();
  }

  private static Optional<Finding> hang(Evidence evidence) {
    List<DumpedThreads> dumps = evidence.dumps();
    for (DumpedThreads dump : dumps) {
      for (Location thread : dump.all()) {
        if (thread.properties().containsKey(Troubles.NOT_STOPPED)) {
          Finding finding =
              new Finding(
                  Kind.SAFEPOINT_STALL,
                  Severity.CRITICAL,
                  "The whole JVM waits for the thread \""
                      + thread.name()
                      + "\" to stop at a safepoint.");
          return Optional.of(blame(dump.siteOf(thread), finding).shownIn(dump.recording(), ""));
        }
      }
    }
    return Optional.empty();
  }

  private static Optional<Finding> slowToStop(Evidence evidence) {
    List<Mark> slow =
        evidence.vitals().marks().stream()
            .filter(
                mark -> mark.reachNanos() >= SLOW_REACH_NANOS * mark.count() && mark.count() > 0)
            .toList();
    long nanos = slow.stream().mapToLong(Mark::reachNanos).sum();
    if (slow.isEmpty() || nanos < LEAST_SHARE * evidence.watchedNanos()) {
      return Optional.empty();
    }
    Finding finding =
        new Finding(
                Kind.SAFEPOINT_STALL,
                Severity.WARNING,
                "The JVM stood still for "
                    + Wording.time(nanos)
                    + " of "
                    + Wording.time(evidence.watchedNanos())
                    + ", while it waited for a thread to stop at a safepoint.")
            .because(
                "The longest wait was "
                    + Wording.time(
                        slow.stream()
                            .mapToLong(mark -> mark.reachNanos() / mark.count())
                            .max()
                            .orElse(0))
                    + ".");
    // All other threads have stopped by then, so whoever uses the CPU is the one.
    Stacks cpu = evidence.profile(Event.CPU);
    Predicate<Sample> meanwhile =
        sample ->
            slow.stream()
                .anyMatch(
                    mark ->
                        sample.timeNanos() >= mark.startNanos()
                            && sample.timeNanos() < mark.endNanos());
    return Optional.of(blame(cpu == null ? Optional.empty() : cpu.heaviest(meanwhile), finding));
  }

  private static Finding blame(Optional<Site> culprit, Finding finding) {
    culprit.ifPresent(
        site -> {
          finding.because(
              "It was running "
                  + site
                  + (site.call().isEmpty() ? "." : ", which calls " + site.call() + "."));
          site.methods().forEach(finding::at);
          finding.sufferedAt(site.method()).shownIn(site.recording(), site.method());
        });
    return finding.next(
        "Split that loop or copy into shorter steps, or use -XX:+UseCountedLoopSafepoints"
            + " -XX:LoopStripMiningIter=1000.");
  }

  private static Optional<Finding> frequent(Evidence evidence) {
    List<Mark> marks = evidence.vitals().marks(Mark.Kind.SAFEPOINT);
    // On a busy machine, most of a harmless safepoint is the wait for threads to get a core.
    long nanos = marks.stream().mapToLong(mark -> mark.durationNanos() - mark.reachNanos()).sum();
    long count = marks.stream().mapToLong(Mark::count).sum();
    double share = (double) nanos / evidence.watchedNanos();
    if (share < LEAST_SHARE || nanos < evidence.vitals().nanos(Mark.Kind.GC)) {
      return Optional.empty();
    }
    Finding finding =
        new Finding(
            Kind.SAFEPOINT_STALL,
            Severity.WARNING,
            "The JVM stood still for "
                + Words.percent(share)
                + " of the time, in "
                + Wording.count(count, "safepoint")
                + " that were no collections.");
    Stacks wall = evidence.profile(Event.WALL);
    if (wall != null) {
      wall.heaviest(wall.through(ASKS_THE_VM))
          .ifPresent(
              site -> {
                finding.because(site + " asks for them, through " + site.call() + ".");
                site.methods().forEach(finding::at);
                finding.shownIn(wall.recording(), site.method());
              });
    }
    return Optional.of(finding.next("Ask less often. -Xlog:safepoint lists each with its name."));
  }
}
