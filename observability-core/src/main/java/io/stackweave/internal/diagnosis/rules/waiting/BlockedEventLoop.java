package io.stackweave.internal.diagnosis.rules.waiting;

import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.diagnosis.evidence.Activity;
import io.stackweave.internal.diagnosis.evidence.Doing;
import io.stackweave.internal.diagnosis.evidence.Evidence;
import io.stackweave.internal.diagnosis.evidence.Site;
import io.stackweave.internal.diagnosis.finding.Finding;
import io.stackweave.internal.diagnosis.finding.Kind;
import io.stackweave.internal.diagnosis.finding.Rule;
import io.stackweave.internal.diagnosis.finding.Severity;
import io.stackweave.internal.diagnosis.finding.Words;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** A thread that serves many connections waits for one, however briefly each time. */
public final class BlockedEventLoop implements Rule {
  /** A loop that waits for half of its time makes every other request on it wait too. */
  private static final double LEAST_THREADS = 0.5;

  private static final Pattern LOOP =
      Pattern.compile(
          ".*((Nio|Epoll|IOUring|SingleThreadIo)EventLoop|xnio\\.nio\\.WorkerThread)\\.run");

  /** The loop's own reads and writes do not block, so a socket's must be seen to. */
  private static final Pattern AWAITS_A_SOCKET =
      Pattern.compile(
          "sun\\.nio\\.ch\\.Net\\.poll|.*\\.socketRead0|sun\\.nio\\.ch\\.NioSocketImpl\\.read");

  private static final Set<Doing> BLOCKING =
      Set.of(Doing.BORROWING, Doing.RESULT, Doing.SLEEPING, Doing.WAITING);

  @Override
  public List<Finding> find(Evidence evidence) {
    Activity activity = evidence.activity();
    if (activity == null || !activity.hasTime()) {
      return List.of();
    }
    Predicate<Sample> blocks =
        activity
            .stacks()
            .through(AWAITS_A_SOCKET)
            .or(sample -> BLOCKING.contains(activity.doing(sample)));
    return activity
        .stacks()
        .heaviest(activity.stacks().through(LOOP).and(blocks).and(activity::isBusy))
        .filter(site -> site.average() >= LEAST_THREADS)
        .map(BlockedEventLoop::describe)
        .stream()
        .toList();
  }

  private static Finding describe(Site site) {
    Finding finding =
        new Finding(
                Kind.BLOCKED_EVENT_LOOP,
                Severity.WARNING,
                "An event loop waits in " + site + ", and all of its connections wait with it.")
            .because(
                "On average "
                    + Words.about(site.average(), "thread")
                    + " named "
                    + site.pool()
                    + " waited there, in "
                    + site.call()
                    + ".");
    site.methods().forEach(finding::at);
    return finding
        .exhausting(site.method())
        .shownIn(site.recording(), site.method())
        .next("Move that call to a pool of workers, or use one that does not block.");
  }
}
