package io.stackweave.internal.diagnosis.rules.process;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Virtual;
import io.stackweave.internal.definitions.properties.Coworkers;
import io.stackweave.internal.definitions.vitals.Counter;
import io.stackweave.internal.diagnosis.evidence.Activity;
import io.stackweave.internal.diagnosis.evidence.DumpedThreads;
import io.stackweave.internal.diagnosis.evidence.Evidence;
import io.stackweave.internal.diagnosis.evidence.Site;
import io.stackweave.internal.diagnosis.evidence.Stacks;
import io.stackweave.internal.diagnosis.evidence.Trend;
import io.stackweave.internal.diagnosis.finding.Finding;
import io.stackweave.internal.diagnosis.finding.Kind;
import io.stackweave.internal.diagnosis.finding.Rule;
import io.stackweave.internal.diagnosis.finding.Severity;
import io.stackweave.internal.diagnosis.finding.Words;
import io.stackweave.internal.output.analysis.Pools;
import io.stackweave.internal.output.text.Wording;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Threads are started and never end. */
public final class ThreadLeak implements Rule {
  /** Fewer may be a pool that is still filling, or the JVM's own compilers and collectors. */
  private static final int LEAST_GROWTH = 8;

  /** No program means to have so many executors, each with threads of its own. */
  private static final int MANY_POOLS = 50;

  @Override
  public Set<Event> wants(Evidence evidence) {
    return evidence.trend(Counter.THREADS_LIVE).increase() >= LEAST_GROWTH / 2
        ? Set.of(Event.THREAD_LIVE)
        : Set.of();
  }

  @Override
  public List<Finding> find(Evidence evidence) {
    Trend live = evidence.trend(Counter.THREADS_LIVE);
    Stacks started = evidence.profile(Event.THREAD_LIVE);
    Site starter = started == null ? null : starterIn(started).orElse(null);
    if (live.increase() < LEAST_GROWTH || !live.growsSteadily()) {
      return strayPools(evidence, starter).stream().toList();
    }
    if (arePoolsFilling(evidence)) {
      return strayPools(evidence, starter).or(() -> Optional.of(filling(live))).stream().toList();
    }
    Finding finding =
        new Finding(
                Kind.THREAD_LEAK,
                Severity.WARNING,
                "Threads are started and do not end"
                    + (starter == null ? "." : ", many of them by " + starter + "."))
            .because(
                "Their number grew steadily from "
                    + Words.number(live.first())
                    + " to "
                    + Words.number(live.last())
                    + " in "
                    + Wording.time(live.spanNanos())
                    + ".");
    return List.of(blame(starter, finding, evidence));
  }

  /** A leaked client's own thread starts more threads than the line that made the client. */
  private static Optional<Site> starterIn(Stacks started) {
    List<Site> sites = started.sites();
    return sites.stream()
        .filter(site -> site.isInApplication() && 5 * site.weight() >= started.total())
        .findFirst()
        .or(() -> sites.stream().findFirst());
  }

  /**
   * An executor with a queue has a size, up to which it starts a thread for each task, also while
   * others are idle. Its new threads must not all be held by tasks that never end.
   */
  private static boolean arePoolsFilling(Evidence evidence) {
    DumpedThreads last = evidence.dump();
    Activity activity = evidence.activity();
    if (last == null || activity == null) {
      return false;
    }
    Set<Long> old =
        evidence.dumps().get(0).all().stream()
            .filter(Location::isJava)
            .map(Location::javaId)
            .collect(Collectors.toSet());
    Set<Long> inOldPools =
        Coworkers.allOf(last.recording().header()).stream()
            .map(Coworkers::javaIds)
            .filter(ids -> ids.stream().anyMatch(old::contains))
            .flatMap(List::stream)
            .collect(Collectors.toSet());
    List<Location> joined =
        last.all().stream()
            .filter(
                thread -> inOldPools.contains(thread.javaId()) && !old.contains(thread.javaId()))
            .toList();
    return evidence.trend(Counter.THREADS_LIVE).increase() - joined.size() < LEAST_GROWTH
        && activity
            .whereAre(joined)
            .filter(site -> site.average() > 1 && !site.servesRequests())
            .isEmpty();
  }

  private static Finding filling(Trend live) {
    return new Finding(
            Kind.THREAD_LEAK,
            Severity.NOTE,
            "The threads grew from "
                + Words.number(live.first())
                + " to "
                + Words.number(live.last())
                + ", because an executor is filling up to its size.")
        .next("If that size is meant, nothing is wrong. Look again in a few minutes.");
  }

  private static Optional<Finding> strayPools(Evidence evidence, @Nullable Site starter) {
    DumpedThreads dump = evidence.dump();
    return Stream.ofNullable(dump)
        .flatMap(threads -> threads.all().stream())
        .filter(thread -> !thread.isVirtual())
        .map(thread -> Pools.of(thread.name()))
        .distinct()
        .collect(Collectors.groupingBy(Virtual::sharedName, TreeMap::new, Collectors.counting()))
        .entrySet()
        .stream()
        .filter(family -> family.getValue() >= MANY_POOLS)
        .findFirst()
        .map(
            family ->
                new Finding(
                        Kind.THREAD_LEAK,
                        Severity.WARNING,
                        "There are "
                            + Words.number(family.getValue())
                            + " executors with threads named "
                            + family.getKey()
                            + ", so some code makes one and never shuts it down.")
                    .shownIn(dump == null ? null : dump.recording(), ""))
        .map(finding -> blame(starter, finding, evidence));
  }

  private static Finding blame(@Nullable Site starter, Finding finding, Evidence evidence) {
    if (starter == null) {
      return finding.next(evidence.profileCommand(Event.THREAD_LIVE, "-d 5m"));
    }
    finding.sufferedAt(starter.method());
    starter.methods().forEach(finding::at);
    return finding
        .because(
            Wording.count(starter.weight(), "thread")
                + " that it started in "
                + Wording.time(starter.recording().header().durationNanos())
                + " stayed alive.")
        .shownIn(starter.recording(), starter.method())
        .next("Share one executor there, or call shutdown() on the one that it makes.");
  }
}
