package io.stackweave.internal.diagnosis.rules.waiting;

import io.stackweave.internal.definitions.properties.Pool;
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
import io.stackweave.internal.output.analysis.AwaitedPools;
import io.stackweave.internal.output.text.Wording;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Threads wait for a connection or a permit, because all are lent. */
public final class PoolExhausted implements Rule {
  /** A pool that is just large enough makes somebody wait now and then. */
  private static final double LEAST_THREADS = 0.5;

  private static final int MOST_HOLDERS = 3;

  @Override
  public List<Finding> find(Evidence evidence) {
    Activity activity = evidence.activity();
    if (activity == null) {
      return List.of();
    }
    List<Finding> findings = new ArrayList<>();
    Set<String> told = new HashSet<>();
    for (Site waiters : activity.sites(Doing.BORROWING)) {
      if (waiters.average() >= LEAST_THREADS) {
        Awaited awaited = awaitedAt(waiters, evidence);
        if (told.add(awaited == null ? waiters.method() : awaited.name())
            && !isSignal(waiters, awaited, activity)) {
          findings.add(describe(waiters, awaited, activity, evidence));
        }
      }
    }
    return findings;
  }

  private record Awaited(Pool pool, DumpedThreads dump) {
    String name() {
      Pool.Stock stock = pool.stock();
      String kind =
          pool.isSemaphore() ? "the permits of a semaphore" : "the " + stock.kind() + " pool";
      return stock.name().isEmpty() || pool.isSemaphore()
          ? kind
          : kind + " \"" + stock.name() + "\"";
    }
  }

  /** The pool that some of these threads waited for in the latest dump that shows it. */
  private static @Nullable Awaited awaitedAt(Site waiters, Evidence evidence) {
    Awaited found = null;
    for (DumpedThreads dump : evidence.dumps()) {
      for (Pool pool : AwaitedPools.in(dump.recording())) {
        if (dump.stacks().sites(pool.waiters()::contains).stream()
            .anyMatch(site -> site.method().equals(waiters.method()))) {
          found = new Awaited(pool, dump);
        }
      }
    }
    return found;
  }

  /** Consumers may wait on a semaphore for their next job, and then nobody holds a permit. */
  private static boolean isSignal(Site waiters, @Nullable Awaited awaited, Activity activity) {
    return waiters.call().startsWith("Semaphore.")
        && !waiters.servesRequests()
        && (awaited == null || awaited.pool().holders().isEmpty())
        && (isOne(waiters) || !activity.isAmidWork(waiters));
  }

  /** One row may stand for many virtual threads. */
  private static boolean isOne(Site waiters) {
    return waiters.threads().size() == 1 && waiters.average() < 1.5;
  }

  private static Finding describe(
      Site waiters, @Nullable Awaited awaited, Activity activity, Evidence evidence) {
    int lent = awaited == null ? Pool.UNKNOWN : awaited.pool().stock().lent();
    int leaked = awaited == null ? 0 : awaited.pool().stock().leaked();
    Finding finding =
        new Finding(
            Kind.POOL_EXHAUSTED,
            // One producer that a semaphore holds back is doing as it was meant to.
            isOne(waiters) && leaked <= 0 && !waiters.servesRequests()
                ? Severity.NOTE
                : Severity.WARNING,
            (waiters.servesRequests() ? "Requests" : "Threads")
                + " wait for "
                + (awaited == null ? "a pool" : awaited.name())
                + ": "
                + Words.about(waiters.average(), "thread")
                + " in "
                + waiters
                + (lent > 0 ? ", with all " + lent + " lent." : "."));
    if (awaited != null) {
      tellHolders(awaited, activity, finding);
      finding.shownIn(awaited.dump().recording(), "");
    }
    if (leaked > 0) {
      finding.because(
          leaked == 1
              ? "1 is held by no thread, so it has probably leaked."
              : leaked + " are held by no thread, so they have probably leaked.");
    }
    finding.sufferedAt(waiters.method());
    waiters.methods().forEach(finding::at);
    return finding
        .shownIn(activity.hasTime() ? waiters.recording() : null, waiters.method())
        .next(evidence.command("dump", "--values -t " + Words.argument(waiters.pool())));
  }

  private static void tellHolders(Awaited awaited, Activity activity, Finding finding) {
    DumpedThreads dump = awaited.dump();
    List<Site> sites = dump.stacks().sites(awaited.pool().holders()::contains);
    for (Site site : sites.subList(0, Math.min(MOST_HOLDERS, sites.size()))) {
      long longest = activity.longestWaitLike(site);
      String peer = dump.peerOf(site.threads()).map(name -> " for " + name).orElse("");
      finding.because(
          (awaited.pool().isSemaphore()
                  ? "Meanwhile " + Wording.count(site.weight(), "thread") + " of theirs worked in "
                  : site.weight() + (site.weight() == 1 ? " is" : " are") + " held in ")
              + site
              + (site.call().isEmpty() ? "" : ", which calls " + site.call())
              + (longest > 0 ? " and has waited up to " + Wording.time(longest) + peer : "")
              + ".");
      finding.blaming(site.method());
      site.methods().forEach(finding::at);
    }
  }
}
