package io.stackweave.internal.diagnosis.rules.waiting;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.properties.Waits;
import io.stackweave.internal.diagnosis.evidence.Activity;
import io.stackweave.internal.diagnosis.evidence.Doing;
import io.stackweave.internal.diagnosis.evidence.DumpedThreads;
import io.stackweave.internal.diagnosis.evidence.Evidence;
import io.stackweave.internal.diagnosis.evidence.Site;
import io.stackweave.internal.diagnosis.evidence.Stacks;
import io.stackweave.internal.diagnosis.finding.Finding;
import io.stackweave.internal.diagnosis.finding.Kind;
import io.stackweave.internal.diagnosis.finding.Rule;
import io.stackweave.internal.diagnosis.finding.Severity;
import io.stackweave.internal.diagnosis.finding.Words;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Threads queue for a lock. The holder is to blame, so it is named first. */
public final class LockContention implements Rule {
  /** Below one thread on average, the lock is free much of the time and limits nothing. */
  private static final double LEAST_THREADS = 0.9;

  /** One instant can catch a short queue at any lock. */
  private static final double LEAST_THREADS_IN_A_DUMP = 3;

  /** A lock that takes less of the working threads' time is not why they are slow. */
  private static final double LEAST_SHARE = 0.2;

  private static final Pattern SLEEPS =
      Pattern.compile(".*(Unsafe\\.park|Object\\.wait|SelectorImpl\\.select|\\.accept0?)");

  @Override
  public Set<Event> wants(Evidence evidence) {
    return queue(evidence).isPresent() ? Set.of(Event.LOCK) : Set.of();
  }

  @Override
  public List<Finding> find(Evidence evidence) {
    return queue(evidence).map(waiters -> describe(waiters, evidence)).stream().toList();
  }

  private static Optional<Site> queue(Evidence evidence) {
    Activity activity = evidence.activity();
    if (activity == null) {
      return Optional.ofNullable(evidence.profile(Event.LOCK))
          .flatMap(locks -> locks.heaviest(sample -> !sample.holder()))
          .filter(site -> site.average() >= LEAST_THREADS);
    }
    List<Site> sites =
        activity.sites(Doing.LOCKING).stream()
            .filter(site -> !isBehindDeadlock(site, evidence.dump()))
            .toList();
    double threads = sites.stream().mapToDouble(Site::average).sum();
    double weight = sites.stream().mapToDouble(Site::weight).sum();
    return threads >= (activity.hasTime() ? LEAST_THREADS : LEAST_THREADS_IN_A_DUMP)
            && weight >= LEAST_SHARE * activity.stacks().weight(activity::isWorking)
        ? Optional.of(sites.get(0))
        : Optional.empty();
  }

  private static boolean isBehindDeadlock(Site site, @Nullable DumpedThreads dump) {
    return dump != null
        && dump.entriesOf(site.threads())
            .flatMap(thread -> dump.chainFrom(thread).stream())
            .anyMatch(thread -> Waits.of(thread).deadlocked());
  }

  private static Finding describe(Site waiters, Evidence evidence) {
    Optional<Waits.Owner> ended =
        waitsOf(waiters, evidence.dump())
            .map(Waits::owner)
            .filter(Objects::nonNull)
            .filter(Waits.Owner::ended)
            .findFirst();
    if (ended.isPresent()) {
      return abandoned(waiters, "\"" + ended.get().name() + "\" has ended without unlocking it.");
    }
    Optional<Site> holder = holder(waiters, evidence);
    if (holder.filter(site -> isAtRest(site, waiters)).isPresent()) {
      return abandoned(waiters, "\"" + holder.get().pool() + "\" has it, and is idle.");
    }
    Activity activity = evidence.activity();
    if (holder.isEmpty() && activity != null && waiters.mostly(activity::isEndless)) {
      return abandoned(
          waiters,
          "No holder is known. It may have ended, or be a reader that now wants to write too.");
    }
    boolean idle = holder.filter(site -> takesTurns(site, waiters)).isPresent();
    Finding finding =
        new Finding(
                Kind.LOCK_CONTENTION,
                idle ? Severity.NOTE : Severity.WARNING,
                "Threads queue for a lock"
                    + holder.map(site -> " that is held in " + site).orElse(" in " + waiters)
                    + ".")
            .because(
                "On average "
                    + Words.about(waiters.average(), "thread")
                    + " named "
                    + waiters.pool()
                    + " waited for "
                    + lockOf(waiters, evidence.dump()).orElse("it")
                    + (holder.isPresent() ? " in " + waiters + "." : " there."));
    holder.ifPresent(
        site -> {
          if (!site.call().isEmpty()) {
            finding.because("Meanwhile the holder was mostly in " + site.call() + ".");
          }
          finding.blaming(site.method());
          site.methods().forEach(finding::at);
        });
    if (idle) {
      finding.because("It waits for work. If the others have none either, nothing is wrong.");
    }
    finding.sufferedAt(waiters.method());
    waiters.methods().forEach(finding::at);
    Stacks locks = evidence.profile(Event.LOCK);
    return finding
        .shownIn(locks == null ? waiters.recording() : locks.recording(), waiters.method())
        .next(evidence.profileCommand(Event.LOCK, "-o locks.html"));
  }

  /** One that only passes through a queue holds that queue's own lock. */
  private static boolean awaitsWork(Site holder) {
    return holder.doing() == Doing.EXPECTING && holder.goesThrough(SLEEPS);
  }

  private static boolean isAtRest(Site holder, Site waiters) {
    return awaitsWork(holder) && !holder.isInApplication() && waiters.isInApplication();
  }

  /** Idle consumers wait in turn for the next message, and a library's helpers wait with them. */
  private static boolean takesTurns(Site holder, Site waiters) {
    return awaitsWork(holder)
        && !waiters.servesRequests()
        && (!waiters.isInApplication() || holder.methods().contains(waiters.method()));
  }

  private static Finding abandoned(Site waiters, String holder) {
    Finding finding =
        new Finding(
                Kind.LOCK_CONTENTION,
                Severity.WARNING,
                "A lock is not released, and "
                    + Words.about(waiters.average(), "thread")
                    + " named "
                    + waiters.pool()
                    + " cannot go on in "
                    + waiters
                    + ".")
            .because(holder)
            .sufferedAt(waiters.method());
    waiters.methods().forEach(finding::at);
    return finding
        .shownIn(waiters.recording(), waiters.method())
        .next("Make sure that each lock() has its unlock() in a finally block.");
  }

  /** A lock profile knows where locks are held most; a dump only where they were held once. */
  private static Optional<Site> holder(Site waiters, Evidence evidence) {
    DumpedThreads dump = evidence.dump();
    Set<Long> ids = waiters.threads().stream().map(Location::javaId).collect(Collectors.toSet());
    Optional<Location> seen =
        dump == null
            ? Optional.empty()
            : dump.entriesOf(waiters.threads())
                .map(dump::holderFor)
                .filter(Objects::nonNull)
                .findFirst();
    seen.ifPresent(thread -> ids.add(thread.javaId()));
    Stacks locks = evidence.profile(Event.LOCK);
    Optional<Site> profiled =
        locks == null
            ? Optional.empty()
            : locks.heaviest(
                sample ->
                    sample.holder()
                        && (seen.isEmpty() || ids.contains(locks.thread(sample).javaId())));
    return profiled.isPresent() || dump == null ? profiled : seen.flatMap(dump::siteOf);
  }

  private static Stream<Waits> waitsOf(Site waiters, @Nullable DumpedThreads dump) {
    return Stream.ofNullable(dump)
        .flatMap(threads -> threads.entriesOf(waiters.threads()))
        .map(Waits::of);
  }

  private static Optional<String> lockOf(Site waiters, @Nullable DumpedThreads dump) {
    return waitsOf(waiters, dump)
        .filter(waits -> waits.owner() != null)
        .map(waits -> "the " + Objects.requireNonNull(waits.awaited()).describe())
        .findFirst();
  }
}
