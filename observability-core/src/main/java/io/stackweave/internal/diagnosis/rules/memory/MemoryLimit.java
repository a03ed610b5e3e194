package io.stackweave.internal.diagnosis.rules.memory;

import io.stackweave.internal.definitions.vitals.Counter;
import io.stackweave.internal.diagnosis.evidence.Evidence;
import io.stackweave.internal.diagnosis.evidence.Trend;
import io.stackweave.internal.diagnosis.finding.Finding;
import io.stackweave.internal.diagnosis.finding.Kind;
import io.stackweave.internal.diagnosis.finding.Rule;
import io.stackweave.internal.diagnosis.finding.Severity;
import io.stackweave.internal.diagnosis.finding.Words;
import io.stackweave.internal.output.text.Wording;
import io.stackweave.internal.resident.account.MemoryAccount;
import io.stackweave.internal.resident.account.Part;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The container is close to the limit at which the kernel kills the JVM. */
public final class MemoryLimit implements Rule {
  /** A compilation or a few threads take the last tenth of a small container. */
  private static final double NEARLY_ALL = 0.9;

  @Override
  public List<Finding> find(Evidence evidence) {
    Trend charge = evidence.trend(Counter.CONTAINER_MEMORY);
    Trend limit = evidence.trend(Counter.CONTAINER_LIMIT);
    MemoryAccount account =
        evidence.accounts().stream().reduce((older, newer) -> newer).orElse(null);
    MemoryAccount.Container container = account == null ? null : account.container();
    // The account leaves out the files that give way, and the command's own memory.
    long needed = container == null ? charge.last() : container.neededBytes();
    long allowed = container == null ? limit.last() : container.limitBytes();
    boolean near = allowed > 0 && needed >= NEARLY_ALL * allowed;
    if (!near && (account == null || account.fits())) {
      return List.of();
    }
    Finding finding =
        new Finding(
            Kind.MEMORY_LIMIT,
            near ? Severity.CRITICAL : Severity.NOTE,
            "The container uses "
                + Wording.size(needed)
                + " of its limit of "
                + Wording.size(allowed)
                + (near
                    ? ", at which the kernel kills the JVM."
                    : ", and the heap is allowed to grow past that."));
    if (account != null) {
      finding.because(
          account.parts().entrySet().stream()
              .sorted(Map.Entry.<Part, Long>comparingByValue().reversed())
              .limit(3)
              .map(part -> part.getKey() + " " + Wording.size(part.getValue()))
              .collect(Collectors.joining(", ", "The JVM's largest parts are ", ".")));
      if (!account.fits()) {
        finding.because(
            "With the heap at its -Xmx of "
                + Wording.size(account.maxHeapBytes())
                + ", it would need "
                + Wording.size(account.neededWithFullHeap())
                + ".");
      }
    }
    if (charge.growsSteadily() && charge.spanNanos() > 0) {
      finding.because(
          "It grew by "
              + Wording.size(charge.increase())
              + " in "
              + Words.roughly(charge.spanNanos() / 1e9)
              + ".");
    }
    return List.of(finding.next(evidence.command("memory", "")));
  }
}
