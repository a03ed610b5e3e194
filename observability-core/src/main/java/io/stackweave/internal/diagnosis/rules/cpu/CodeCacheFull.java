package io.stackweave.internal.diagnosis.rules.cpu;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.FrameKind;
import io.stackweave.internal.definitions.vitals.Counter;
import io.stackweave.internal.diagnosis.evidence.Evidence;
import io.stackweave.internal.diagnosis.evidence.Stacks;
import io.stackweave.internal.diagnosis.evidence.Trend;
import io.stackweave.internal.diagnosis.finding.Finding;
import io.stackweave.internal.diagnosis.finding.Kind;
import io.stackweave.internal.diagnosis.finding.Rule;
import io.stackweave.internal.diagnosis.finding.Severity;
import io.stackweave.internal.diagnosis.finding.Words;
import io.stackweave.internal.output.text.Wording;
import java.util.List;

/** The JIT has no room for more code, so what is not compiled yet stays slow. */
public final class CodeCacheFull implements Rule {
  /** The JVM starts to throw code away in earnest when a tenth is left. */
  private static final double NEARLY_FULL = 0.9;

  @Override
  public List<Finding> find(Evidence evidence) {
    Trend used = evidence.trend(Counter.CODE_CACHE_USED);
    Trend size = evidence.trend(Counter.CODE_CACHE_SIZE);
    Trend refusals = evidence.trend(Counter.CODE_CACHE_FULL);
    boolean stopped = evidence.trend(Counter.COMPILER_STOPPED).last() > 0;
    boolean full =
        stopped || refusals.increase() > 0 || (refusals.last() > 0 && used.of(size) > NEARLY_FULL);
    if (!full && refusals.last() == 0 && used.of(size) < NEARLY_FULL) {
      return List.of();
    }
    String state =
        refusals.last() > 0 && used.of(size) < NEARLY_FULL ? "was full" : "is nearly full";
    Finding finding =
        new Finding(
            Kind.CODE_CACHE_FULL,
            full ? Severity.WARNING : Severity.NOTE,
            "The code cache "
                + (full ? "is full" : state)
                + (stopped ? ", and the JIT has stopped: " : ": ")
                + Wording.size(used.last())
                + " of "
                + Wording.size(size.last())
                + " are in use.");
    if (refusals.last() > 0) {
      finding.because(
          "It had no room " + Wording.count(refusals.last(), "time") + " since the JVM started.");
    }
    Stacks cpu = evidence.profile(Event.CPU);
    if (cpu != null) {
      cpu.heaviest(sample -> isInterpreted(cpu.stack(sample)))
          .ifPresent(
              site -> {
                finding.because(
                    site
                        + " runs in the interpreter, on "
                        + Words.about(site.average(), "core")
                        + ".");
                site.methods().forEach(finding::at);
                finding.shownIn(cpu.recording(), site.method());
              });
    }
    return List.of(finding.next("Raise -XX:ReservedCodeCacheSize, and restart the JVM."));
  }

  private static boolean isInterpreted(List<Frame> leafFirst) {
    return leafFirst.stream()
        .filter(frame -> frame.kind().isJava())
        .limit(1)
        .anyMatch(frame -> frame.kind() == FrameKind.INTERPRETED);
  }
}
