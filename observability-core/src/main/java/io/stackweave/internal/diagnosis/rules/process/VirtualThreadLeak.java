package io.stackweave.internal.diagnosis.rules.process;

import io.stackweave.Event;
import io.stackweave.internal.definitions.ThreadState;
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
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** Virtual threads pile up in a wait that has no timeout. The JVM counts none, so dumps must. */
public final class VirtualThreadLeak implements Rule {
  /** From one dump to the next. A burst of requests has fewer in flight. */
  private static final int LEAST_GROWTH = 200;

  /** Two dumps may have caught the start of a burst. */
  private static final int DUMPS_TO_BE_SURE = 3;

  /** Any capture brings another dump, and this is the cheapest. */
  @Override
  public Set<Event> wants(Evidence evidence) {
    return pile(evidence).isPresent() ? Set.of(Event.THREAD_LIVE) : Set.of();
  }

  @Override
  public List<Finding> find(Evidence evidence) {
    return pile(evidence).map(site -> describe(site, evidence)).stream().toList();
  }

  /** Where they pile up, in the latest dump. */
  public static Optional<Site> pile(Evidence evidence) {
    List<DumpedThreads> dumps = evidence.dumps();
    return dumps.size() < 2
        ? Optional.empty()
        : waits(dumps.get(dumps.size() - 1)).stream()
            .limit(3)
            .filter(site -> grows(site, dumps))
            .findFirst();
  }

  private static boolean grows(Site site, List<DumpedThreads> dumps) {
    long[] counts = dumps.stream().mapToLong(dump -> countAt(site, dump)).toArray();
    return IntStream.range(1, counts.length)
        .allMatch(dump -> counts[dump] - counts[dump - 1] >= LEAST_GROWTH);
  }

  private static long countAt(Site site, DumpedThreads dump) {
    return waits(dump).stream()
        .filter(other -> other.method().equals(site.method()))
        .mapToLong(Site::weight)
        .sum();
  }

  /**
   * A thread for each connection reads it with no timeout, and locks and pools have their rules.
   */
  private static List<Site> waits(DumpedThreads dump) {
    Stacks stacks = dump.stacks();
    return stacks
        .sites(sample -> stacks.thread(sample).isVirtual() && sample.state() == ThreadState.WAITING)
        .stream()
        .filter(site -> Set.of(Doing.RESULT, Doing.EXPECTING, Doing.WAITING).contains(site.doing()))
        .toList();
  }

  private static Finding describe(Site site, Evidence evidence) {
    Finding finding =
        new Finding(
                Kind.THREAD_LEAK,
                evidence.dumps().size() >= DUMPS_TO_BE_SURE ? Severity.WARNING : Severity.NOTE,
                "Virtual threads pile up in " + site + ".")
            .because(
                "Their number there grew from "
                    + Words.number(countAt(site, evidence.dumps().get(0)))
                    + " to "
                    + Words.number(site.weight())
                    + ". They wait in "
                    + site.call()
                    + ", with no timeout.")
            .sufferedAt(site.method());
    site.methods().forEach(finding::at);
    return finding
        .shownIn(site.recording(), site.method())
        .next("Find out why what they wait for does not come, and give that wait a timeout.");
  }
}
