package io.stackweave.internal.diagnosis.rules.memory;

import io.stackweave.Event;
import io.stackweave.internal.diagnosis.evidence.Evidence;
import io.stackweave.internal.diagnosis.evidence.Stacks;
import io.stackweave.internal.diagnosis.finding.Finding;
import io.stackweave.internal.diagnosis.finding.Kind;
import io.stackweave.internal.diagnosis.finding.Rule;
import io.stackweave.internal.diagnosis.finding.Severity;
import io.stackweave.internal.diagnosis.finding.Words;
import io.stackweave.internal.output.text.Wording;
import io.stackweave.internal.resident.account.MemoryAccount;
import io.stackweave.internal.resident.account.Part;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** malloc keeps memory that the program has freed. */
public final class AllocatorRetention implements Rule {
  /** The JIT alone leaves some tens of megabytes behind after a start. */
  private static final long LEAST_BYTES = 80 << 20;

  /** With less, to get it back would not change what the JVM needs. */
  private static final double LEAST_SHARE = 0.25;

  @Override
  public Set<Event> wants(Evidence evidence) {
    return retaining(evidence).isPresent() ? Set.of(Event.NATIVE_ALLOC) : Set.of();
  }

  @Override
  public List<Finding> find(Evidence evidence) {
    return retaining(evidence).map(account -> describe(account, evidence)).stream().toList();
  }

  /** The latest account, if all show it: a large compilation's memory goes back in seconds. */
  private static Optional<MemoryAccount> retaining(Evidence evidence) {
    boolean always =
        evidence.accounts().stream()
            .allMatch(
                account ->
                    account.bytes(Part.MALLOC_FREE)
                        >= Math.max(LEAST_BYTES, LEAST_SHARE * account.residentBytes()));
    return evidence.accounts().stream().filter(account -> always).reduce((older, newer) -> newer);
  }

  private static Finding describe(MemoryAccount account, Evidence evidence) {
    long free = account.bytes(Part.MALLOC_FREE);
    Finding finding =
        new Finding(
                Kind.ALLOCATOR_RETENTION,
                Severity.WARNING,
                "malloc keeps "
                    + Wording.size(free)
                    + " that the program has freed, which is "
                    + Words.percent((double) free / account.residentBytes())
                    + " of the JVM's resident memory.")
            .because(
                "It is no leak: only "
                    + Wording.size(account.bytes(Part.MALLOC_USED))
                    + " from malloc are in use.");
    Stacks taken = evidence.profile(Event.NATIVE_ALLOC);
    if (taken != null) {
      taken
          .heaviest(sample -> true)
          .ifPresent(
              site -> {
                finding.because("Most native memory is now taken by " + site + ".");
                site.methods().forEach(finding::at);
                finding.shownIn(site.recording(), site.method());
              });
    }
    return finding.next(
        "Run jcmd PID System.trim_native_heap, and start the JVM with MALLOC_ARENA_MAX=2.");
  }
}
