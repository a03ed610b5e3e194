package io.stackweave.internal.diagnosis.rules.waiting;

import io.stackweave.Event;
import io.stackweave.internal.diagnosis.evidence.Activity;
import io.stackweave.internal.diagnosis.evidence.Doing;
import io.stackweave.internal.diagnosis.evidence.DumpedThreads;
import io.stackweave.internal.diagnosis.evidence.Evidence;
import io.stackweave.internal.diagnosis.evidence.Site;
import io.stackweave.internal.diagnosis.finding.Finding;
import io.stackweave.internal.diagnosis.finding.Kind;
import io.stackweave.internal.diagnosis.finding.Rule;
import io.stackweave.internal.diagnosis.finding.Severity;
import io.stackweave.internal.diagnosis.finding.Words;
import io.stackweave.internal.output.text.Wording;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Calls to something outside, or for another thread's answer, take long but do come back. */
public final class SlowDownstream implements Rule {
  /** A healthy service or database answers within this, and a person notices more. */
  private static final long SLOW_NANOS = 200_000_000;

  /** From here on, work that nobody waits for is held up too. */
  private static final double MANY_THREADS = 1.5;

  @Override
  public List<Finding> find(Evidence evidence) {
    Activity activity = evidence.activity();
    if (activity == null) {
      return List.of();
    }
    List<Finding> findings = new ArrayList<>();
    for (Site site :
        activity.sites(Doing.NETWORK, Doing.DISK, Doing.RESULT, Doing.SLEEPING, Doing.WAITING)) {
      long[] slow =
          site.samples().stream()
              .mapToLong(activity::waitNanos)
              .filter(nanos -> nanos >= SLOW_NANOS)
              .sorted()
              .toArray();
      if (site.mostly(activity::isEndless) || !isCall(site, evidence)) {
        continue;
      }
      if (slow.length >= 2) {
        findings.add(describe(site, slow, activity, evidence));
      } else if (site.servesRequests() && site.average() >= MANY_THREADS && activity.hasTime()) {
        findings.add(manyShort(site, evidence));
      }
    }
    return findings.stream()
        .sorted(Comparator.comparing(one -> one.severity() == Severity.NOTE))
        .limit(2)
        .toList();
  }

  /** Outside a request, only a wait for the world is a call: others wait for their own threads. */
  private static boolean isCall(Site site, Evidence evidence) {
    if (site.servesRequests()) {
      return true;
    }
    DumpedThreads dump = evidence.dump();
    return switch (site.doing()) {
      case NETWORK -> dump == null || !dump.awaitClients(site.threads());
      case DISK -> true;
      case WAITING -> false;
      default -> site.call().matches("(?i).*(client|promise).*");
    };
  }

  /** Stacks do not tell many quick requests from a few that each call over and over. */
  private static Finding manyShort(Site site, Evidence evidence) {
    Finding finding =
        new Finding(
                Kind.SLOW_DOWNSTREAM,
                Severity.NOTE,
                "Requests wait for "
                    + peerOf(site, evidence)
                    + " in "
                    + site
                    + ": on average "
                    + Words.about(site.average(), "thread")
                    + ".")
            .because(
                "Nearly all waits are short. If requests are slow, they wait there over and over.");
    site.methods().forEach(finding::at);
    return finding
        .shownIn(site.recording(), site.method())
        .next(evidence.profileCommand(Event.WALL, "-o wall.html"));
  }

  private static String peerOf(Site site, Evidence evidence) {
    return Optional.ofNullable(evidence.dump())
        .flatMap(threads -> threads.peerAt(site.method()))
        .orElse(site.call());
  }

  private static Finding describe(Site site, long[] slow, Activity activity, Evidence evidence) {
    boolean serves = site.servesRequests();
    long middle = slow[slow.length / 2];
    boolean usual = site.mostly(sample -> activity.waitNanos(sample) >= SLOW_NANOS);
    boolean harms =
        serves || (usual && site.average() >= MANY_THREADS && activity.isAmidWork(site));
    Finding finding =
        new Finding(
                Kind.SLOW_DOWNSTREAM,
                harms ? Severity.WARNING : Severity.NOTE,
                (usual ? "" : "Some ")
                    + (serves ? (usual ? "Requests" : "requests") : (usual ? "Calls" : "calls"))
                    + " wait about "
                    + Wording.time(middle)
                    + " for "
                    + peerOf(site, evidence)
                    + " in "
                    + site
                    + ".")
            .because(
                "There were "
                    + slow.length
                    + " such waits, the longest of "
                    + Wording.time(slow[slow.length - 1])
                    + ". On average "
                    + Words.about(site.average(), "thread")
                    + " named "
                    + site.pool()
                    + " waited there.");
    site.methods().forEach(finding::at);
    if (usual && serves) {
      finding.exhausting(site.method());
    }
    return finding
        .shownIn(site.recording(), site.method())
        .next(evidence.profileCommand(Event.WALL, "--slower-than 200ms -o slow.html"));
  }
}
