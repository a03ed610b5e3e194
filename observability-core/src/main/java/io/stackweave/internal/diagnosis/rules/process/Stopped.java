package io.stackweave.internal.diagnosis.rules.process;

import io.stackweave.internal.diagnosis.evidence.DumpedThreads;
import io.stackweave.internal.diagnosis.evidence.Evidence;
import io.stackweave.internal.diagnosis.finding.Finding;
import io.stackweave.internal.diagnosis.finding.Kind;
import io.stackweave.internal.diagnosis.finding.Rule;
import io.stackweave.internal.diagnosis.finding.Severity;
import java.util.List;

/** A signal or a debugger holds the whole process. */
public final class Stopped implements Rule {
  @Override
  public List<Finding> find(Evidence evidence) {
    DumpedThreads dump = evidence.dump();
    if (dump == null || !evidence.isStopped()) {
      return List.of();
    }
    return List.of(
        new Finding(
                Kind.STOPPED, Severity.CRITICAL, "The JVM is stopped, by a signal or a debugger.")
            .because("No thread runs, so all else is as it was at that moment.")
            .shownIn(dump.recording(), "")
            .next("kill -CONT " + dump.recording().header().pid()));
  }
}
