package io.stackweave.internal.diagnosis.rules.cpu;

import io.stackweave.Event;
import io.stackweave.internal.definitions.vitals.Counter;
import io.stackweave.internal.diagnosis.evidence.Evidence;
import io.stackweave.internal.diagnosis.evidence.Stacks;
import io.stackweave.internal.diagnosis.evidence.Trend;
import io.stackweave.internal.diagnosis.finding.Finding;
import io.stackweave.internal.diagnosis.finding.Kind;
import io.stackweave.internal.diagnosis.finding.Rule;
import io.stackweave.internal.diagnosis.finding.Severity;
import io.stackweave.internal.diagnosis.finding.Words;
import java.util.List;

/** Threads could run, but a quota or other processes keep them from it. */
public final class CpuStarved implements Rule {
  /** Bursts meet a quota now and then. In one period of four, every slow request has met it. */
  private static final double THROTTLED_PERIODS = 0.25;

  /** Waking threads wait for a core a little, and the diagnosis takes some of one too. */
  private static final double LEAST_WAITING_THREADS = 0.5;

  /** A JVM that has more than this of its cores keeps them busy by itself. */
  private static final double MOST_OF_ITS_CORES = 0.55;

  /** Threads that wake together wait for each other, while the cores are idle in between. */
  private static final double MOST_IDLE = 0.1;

  /** A method that needs less is slow for other reasons than the wait for a core. */
  private static final double SLOWED_FROM_CORES = 0.1;

  @Override
  public List<Finding> find(Evidence evidence) {
    long periods = evidence.trend(Counter.QUOTA_PERIODS).increase();
    double throttled =
        (double) evidence.trend(Counter.THROTTLED_PERIODS).increase() / Math.max(1, periods);
    double waiting = evidence.trend(Counter.RUN_QUEUE_TIME).share();
    Trend idle = evidence.trend(Counter.CPU_IDLE);
    double used = evidence.coresUsed();
    String use = "It uses " + Words.percent(used / evidence.cores()) + " of ";
    use += Words.about(evidence.cores(), "core") + ".";
    Finding finding;
    if (throttled >= THROTTLED_PERIODS) {
      finding =
          starved(
                  "The container's CPU quota stops the JVM in "
                      + Words.percent(throttled)
                      + " of its periods.")
              .because(use)
              .next("Raise the container's CPU limit, or make the work cheaper.");
    } else if (waiting >= Math.max(LEAST_WAITING_THREADS, used)
        && used <= MOST_OF_ITS_CORES * evidence.cores()
        && idle.spanNanos() > 0
        && idle.share() <= MOST_IDLE * evidence.cores()) {
      finding =
          starved(
                  "Other processes take the CPU: on average "
                      + Words.about(waiting, "thread")
                      + " of this JVM could run, but had no core.")
              .because(use)
              .next("Find them with top, and move them or the JVM elsewhere.");
    } else {
      return List.of();
    }
    Stacks cpu = evidence.profile(Event.CPU);
    if (cpu != null) {
      cpu.heaviest(sample -> true)
          .filter(site -> site.average() >= SLOWED_FROM_CORES)
          .ifPresent(
              site -> {
                finding.because("Most of the time that it gets goes to " + site + ".");
                site.methods().forEach(finding::at);
                finding.exhausting(site.method()).shownIn(cpu.recording(), site.method());
              });
    }
    return List.of(finding);
  }

  private static Finding starved(String summary) {
    return new Finding(Kind.CPU_STARVED, Severity.WARNING, summary);
  }
}
