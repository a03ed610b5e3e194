package io.stackweave.internal.diagnosis.rules.waiting;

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
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Threads are in the middle of some work, and have not moved during the whole look. */
public final class StuckThreads implements Rule {
  @Override
  public List<Finding> find(Evidence evidence) {
    Activity activity = evidence.activity();
    if (activity == null) {
      return List.of();
    }
    DumpedThreads dump = evidence.dump();
    List<Finding> findings = new ArrayList<>();
    for (Site site :
        activity.sites(
            Doing.NETWORK,
            Doing.DISK,
            Doing.RESULT,
            Doing.SLEEPING,
            Doing.WAITING,
            Doing.EXPECTING)) {
      if (site.mostly(activity::isEndless) && isStuck(site, activity, dump)) {
        findings.add(describe(site, activity, evidence));
      }
    }
    return findings.stream().limit(2).toList();
  }

  /**
   * A request never waits that long on purpose. Other threads do, for their next job or for the
   * program's end, so there must be several, in a call that should come back.
   */
  private static boolean isStuck(Site site, Activity activity, @Nullable DumpedThreads dump) {
    if (site.servesRequests()) {
      return true;
    }
    boolean several = site.average() > 1.5;
    return switch (site.doing()) {
      case NETWORK ->
          several
              && activity.isAmidWork(site)
              && (dump == null || !dump.awaitClients(site.threads()));
      case DISK, RESULT -> several && (activity.runsTasks(site) || activity.isAmidWork(site));
      default -> false;
    };
  }

  private static Finding describe(Site site, Activity activity, Evidence evidence) {
    DumpedThreads dump = evidence.dump();
    String peer = dump == null ? "" : dump.peerAt(site.method()).map(at -> " for " + at).orElse("");
    long count = site.samples().stream().filter(activity::isEndless).count();
    Finding finding =
        new Finding(
                Kind.STUCK_THREADS,
                Severity.WARNING,
                Wording.count(count, "thread")
                    + " named "
                    + site.pool()
                    + (count == 1 ? " is" : " are")
                    + " stuck in "
                    + site
                    + ".")
            .because(
                "The call of "
                    + site.call()
                    + " waited"
                    + peer
                    + " for all of the "
                    + Wording.time(site.recording().header().durationNanos())
                    + " that were watched.");
    site.methods().forEach(finding::at);
    return finding
        .exhausting(site.method())
        .shownIn(dump == null ? site.recording() : dump.recording(), site.method())
        .next(evidence.command("dump", "--values -t " + Words.argument(site.pool())));
  }
}
