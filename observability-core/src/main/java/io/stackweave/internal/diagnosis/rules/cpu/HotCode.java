package io.stackweave.internal.diagnosis.rules.cpu;

import io.stackweave.Event;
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

/** One method takes the CPU. That is a trouble if requests wait for it, and a batch job's work. */
public final class HotCode implements Rule {
  /** With less, a flame graph's widest method explains nothing that anybody would notice. */
  private static final double LEAST_CORES = 0.05;

  /** Below a third, the CPU goes to the program as a whole. */
  private static final double LEAST_SHARE = 0.35;

  /** Most of a core in one method is a request that never ends, or many that are too dear. */
  private static final double REQUESTS_WAIT_FROM_CORES = 0.7;

  @Override
  public List<Finding> find(Evidence evidence) {
    Stacks cpu = evidence.profile(Event.CPU);
    Site site = cpu == null ? null : cpu.heaviest(sample -> true).orElse(null);
    if (cpu == null || site == null || site.average() < LEAST_CORES) {
      return List.of();
    }
    double share = (double) site.weight() / cpu.total();
    if (share < LEAST_SHARE) {
      return List.of();
    }
    double cores = evidence.cores();
    boolean harms =
        site.servesRequests() && site.average() >= REQUESTS_WAIT_FROM_CORES * Math.min(1, cores);
    Finding finding =
        new Finding(
                Kind.HOT_CODE,
                harms ? Severity.WARNING : Severity.NOTE,
                (harms ? "Requests spend their CPU time in " : "Most CPU time goes to ")
                    + site
                    + ": "
                    + Words.about(site.average(), "core")
                    + ", which is "
                    + Words.percent(share)
                    + " of what the JVM uses.")
            .because(
                "It runs on "
                    + Wording.count(site.threads().size(), "thread")
                    + " named "
                    + site.pool()
                    + (site.call().isEmpty() ? "." : ", and mostly calls " + site.call() + "."));
    if (!harms) {
      finding.because("If that is this program's work, as in a batch job, nothing is wrong.");
    }
    site.methods().forEach(finding::at);
    return List.of(
        finding
            .exhausting(site.method())
            .shownIn(cpu.recording(), site.method())
            .next(evidence.profileCommand(Event.CPU, "-o cpu.html")));
  }
}
