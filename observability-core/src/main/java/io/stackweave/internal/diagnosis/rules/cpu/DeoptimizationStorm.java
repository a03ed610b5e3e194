package io.stackweave.internal.diagnosis.rules.cpu;

import io.stackweave.Event;
import io.stackweave.internal.definitions.vitals.Counter;
import io.stackweave.internal.diagnosis.evidence.Evidence;
import io.stackweave.internal.diagnosis.evidence.Site;
import io.stackweave.internal.diagnosis.evidence.Stacks;
import io.stackweave.internal.diagnosis.evidence.Trend;
import io.stackweave.internal.diagnosis.finding.Finding;
import io.stackweave.internal.diagnosis.finding.Kind;
import io.stackweave.internal.diagnosis.finding.Rule;
import io.stackweave.internal.diagnosis.finding.Severity;
import io.stackweave.internal.diagnosis.finding.Words;
import java.util.List;
import java.util.regex.Pattern;

/** Compiled code is thrown away as fast as it is made or entered. */
public final class DeoptimizationStorm implements Rule {
  /** A JIT that warms up spends well under a hundredth of the CPU time on leaving its code. */
  private static final double LEAST_SHARE = 0.1;

  private static final double LEAST_CORES = 0.01;

  /** Code that is called on while it is being replaced is not a program that starts. */
  private static final double LEAST_A_SECOND = 200;

  private static final Pattern TRAP = Pattern.compile("Deoptimization::uncommon_trap\\w*");
  private static final Pattern INVALIDATION =
      Pattern.compile(
          "Deoptimization::deoptimize_all_marked|DeoptimizationScope::deoptimize_marked"
              + "|java\\.lang\\.invoke\\.MethodHandleNatives\\.setCallSiteTarget\\w+"
              + "|sun\\.instrument\\.InstrumentationImpl\\.re(define|transform)Classes0");
  private static final Pattern ANY =
      Pattern.compile("Deoptimization::\\w+|" + INVALIDATION.pattern());

  @Override
  public List<Finding> find(Evidence evidence) {
    Stacks cpu = evidence.profile(Event.CPU);
    Site site = cpu == null ? null : cpu.heaviest(cpu.through(ANY)).orElse(null);
    if (cpu == null || site == null) {
      return List.of();
    }
    Trend count = evidence.trend(Counter.DEOPTIMIZATIONS);
    double share = (double) site.weight() / cpu.total();
    if ((share < LEAST_SHARE || site.average() < LEAST_CORES)
        && (count.perSecond() < LEAST_A_SECOND || !count.growsSteadily())) {
      return List.of();
    }
    Finding finding =
        new Finding(
                Kind.DEOPTIMIZATION_STORM,
                Severity.WARNING,
                "Compiled code is deoptimized over and over in " + site + ".")
            .because(reason(cpu, site))
            .because(
                "That takes "
                    + Words.percent(share)
                    + " of the JVM's CPU time, and the interpreter and the compilers take more.");
    if (count.increase() > 0) {
      finding.because(
          "The JVM counts " + Words.number(Math.round(count.perSecond())) + " traps a second.");
    }
    site.methods().forEach(finding::at);
    return List.of(
        finding
            .sufferedAt(site.method())
            .shownIn(cpu.recording(), "Deoptimization")
            .next(
                "Start the JVM with -Xlog:deoptimization=debug, which lists each with its cause."));
  }

  private static String reason(Stacks cpu, Site site) {
    if (site.mostly(cpu.through(INVALIDATION))) {
      return "It changes what compiled code relies on, through "
          + site.call()
          + ", so the JVM throws that code away.";
    }
    return site.mostly(cpu.through(TRAP))
        ? "That line keeps meeting a case that it was not compiled for: an uncommon trap."
        : "Its compiled code is thrown away while it runs.";
  }
}
