package io.stackweave.internal.diagnosis.rules.waiting;

import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.definitions.Virtual;
import io.stackweave.internal.diagnosis.evidence.DumpedThreads;
import io.stackweave.internal.diagnosis.evidence.Evidence;
import io.stackweave.internal.diagnosis.evidence.Site;
import io.stackweave.internal.diagnosis.finding.Finding;
import io.stackweave.internal.diagnosis.finding.Kind;
import io.stackweave.internal.diagnosis.finding.Rule;
import io.stackweave.internal.diagnosis.finding.Severity;
import io.stackweave.internal.output.text.Wording;
import java.util.List;

/** Virtual threads wait on their carriers, so that other virtual threads cannot run. */
public final class PinnedThreads implements Rule {
  @Override
  public List<Finding> find(Evidence evidence) {
    List<DumpedThreads> showing =
        evidence.dumps().stream().filter(dump -> !pinnedIn(dump).isEmpty()).toList();
    // A short wait in a synchronized block is harmless, and seldom seen twice.
    if (showing.isEmpty() || 2 * showing.size() <= evidence.dumps().size()) {
      return List.of();
    }
    DumpedThreads dump = showing.get(showing.size() - 1);
    List<Site> sites = pinnedIn(dump);
    // Those that queue for the monitor are pinned too, but its holder is to blame.
    Site site =
        sites.stream()
            .filter(one -> one.mostly(sample -> sample.state() != ThreadState.BLOCKED))
            .findFirst()
            .orElse(sites.get(0));
    long pinned = sites.stream().mapToLong(Site::weight).sum();
    long ready =
        dump.stacks().weight(sample -> awaitsCarrier(dump.stacks().thread(sample), sample));
    Finding finding =
        new Finding(
                Kind.PINNED_THREADS,
                ready > 0 || pinned >= evidence.cores() ? Severity.WARNING : Severity.NOTE,
                "Virtual threads are pinned to "
                    + Wording.count(pinned, "carrier")
                    + " while they wait in "
                    + site
                    + ".")
            .because(
                "They cannot leave because of: "
                    + site.commonest(sample -> Virtual.of(dump.stacks().thread(sample)).pinnedBy())
                    + ".");
    if (ready > 0) {
      finding.because(Wording.count(ready, "other") + " could run, but had no carrier.");
    }
    site.methods().forEach(finding::at);
    return List.of(
        finding
            .sufferedAt(site.method())
            .shownIn(dump.recording(), site.method())
            .next("Wait outside of that, or replace synchronized with a ReentrantLock."));
  }

  private static List<Site> pinnedIn(DumpedThreads dump) {
    return dump.stacks()
        .sites(sample -> !Virtual.of(dump.stacks().thread(sample)).pinnedBy().isEmpty());
  }

  private static boolean awaitsCarrier(Location thread, Sample sample) {
    return thread.isVirtual() && thread.tid() == 0 && sample.state() == ThreadState.RUNNABLE;
  }
}
