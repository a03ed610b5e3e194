package io.stackweave.internal.diagnosis.rules.waiting;

import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.properties.Waits;
import io.stackweave.internal.diagnosis.evidence.DumpedThreads;
import io.stackweave.internal.diagnosis.evidence.Evidence;
import io.stackweave.internal.diagnosis.evidence.Site;
import io.stackweave.internal.diagnosis.finding.Finding;
import io.stackweave.internal.diagnosis.finding.Kind;
import io.stackweave.internal.diagnosis.finding.Rule;
import io.stackweave.internal.diagnosis.finding.Severity;
import io.stackweave.internal.output.text.Wording;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Threads wait for each other's locks, and never will go on. */
public final class Deadlock implements Rule {
  @Override
  public List<Finding> find(Evidence evidence) {
    DumpedThreads dump = evidence.dump();
    if (dump == null) {
      return List.of();
    }
    List<Finding> findings = new ArrayList<>();
    Set<Location> reported = new HashSet<>();
    for (Location thread : dump.all()) {
      if (Waits.of(thread).deadlocked() && !reported.contains(thread)) {
        List<Location> chain = dump.chainFrom(thread);
        if (thread.equals(dump.holderFor(chain.get(chain.size() - 1)))) {
          reported.addAll(chain);
          findings.add(describe(chain, dump).next(evidence.command("dump", "")));
        }
      }
    }
    return findings;
  }

  private static Finding describe(List<Location> cycle, DumpedThreads dump) {
    long behind =
        dump.all().stream()
            .filter(thread -> !cycle.contains(thread))
            .filter(thread -> dump.chainFrom(thread).contains(cycle.get(0)))
            .count();
    Finding finding =
        new Finding(
            Kind.DEADLOCK,
            Severity.CRITICAL,
            "There is a deadlock of "
                + Wording.count(cycle.size(), "thread")
                + (behind == 0 ? "." : ", which holds up " + behind + " more."));
    for (int i = 0; i < cycle.size(); i++) {
      Location thread = cycle.get(i);
      Optional<Site> site = dump.siteOf(thread);
      finding.because(
          "\""
              + thread.name()
              + "\" waits"
              + site.map(line -> " in " + line).orElse("")
              + " for the "
              + Objects.requireNonNull(Waits.of(thread).awaited()).describe()
              + ", which \""
              + cycle.get((i + 1) % cycle.size()).name()
              + "\" holds.");
      site.ifPresent(line -> finding.sufferedAt(line.method()));
    }
    cycle.forEach(thread -> dump.siteOf(thread).ifPresent(at -> at.methods().forEach(finding::at)));
    return finding.shownIn(dump.recording(), "");
  }
}
