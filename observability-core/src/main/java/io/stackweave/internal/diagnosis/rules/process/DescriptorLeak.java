package io.stackweave.internal.diagnosis.rules.process;

import io.stackweave.Event;
import io.stackweave.internal.definitions.properties.Descriptors;
import io.stackweave.internal.definitions.vitals.Counter;
import io.stackweave.internal.diagnosis.evidence.DumpedThreads;
import io.stackweave.internal.diagnosis.evidence.Evidence;
import io.stackweave.internal.diagnosis.evidence.Site;
import io.stackweave.internal.diagnosis.evidence.Stacks;
import io.stackweave.internal.diagnosis.evidence.Trend;
import io.stackweave.internal.diagnosis.finding.Finding;
import io.stackweave.internal.diagnosis.finding.Kind;
import io.stackweave.internal.diagnosis.finding.Rule;
import io.stackweave.internal.diagnosis.finding.Severity;
import io.stackweave.internal.diagnosis.finding.Words;
import io.stackweave.internal.output.text.Wording;
import java.util.List;
import java.util.Set;

/** Files or sockets are opened and never closed. */
public final class DescriptorLeak implements Rule {
  /** Connections come and go, and a pool or a class loader opens a few and keeps them. */
  private static final int LEAST_GROWTH = 16;

  /** From here on, a burst of connections ends in "Too many open files". */
  private static final double NEARLY_ALL = 0.85;

  @Override
  public Set<Event> wants(Evidence evidence) {
    return evidence.trend(Counter.DESCRIPTORS).increase() >= LEAST_GROWTH / 2
        ? Set.of(Event.FD_LIVE)
        : Set.of();
  }

  @Override
  public List<Finding> find(Evidence evidence) {
    Trend open = evidence.trend(Counter.DESCRIPTORS);
    Trend limit = evidence.trend(Counter.DESCRIPTOR_LIMIT);
    boolean grows = open.increase() >= LEAST_GROWTH && open.growsSteadily();
    boolean nearlyAll = open.of(limit) >= NEARLY_ALL;
    if (!grows && !nearlyAll) {
      return List.of();
    }
    Stacks opened = evidence.profile(Event.FD_LIVE);
    Site opener = opened == null ? null : opened.heaviest(sample -> true).orElse(null);
    if (!nearlyAll && opener != null && areClients(opener, evidence)) {
      return List.of(clients(open, evidence));
    }
    Finding finding =
        new Finding(
            Kind.DESCRIPTOR_LEAK,
            nearlyAll ? Severity.CRITICAL : Severity.WARNING,
            (grows ? "Descriptors are opened and not closed" : "Nearly all descriptors are in use")
                + (opener == null ? "." : ", most of them by " + opener + "."));
    finding.because(
        Words.number(open.last())
            + (limit.isKnown() ? " of " + Words.number(limit.last()) : "")
            + " are open"
            + (grows
                ? ", which is "
                    + Words.number(open.increase())
                    + " more in "
                    + Wording.time(open.spanNanos())
                    + "."
                : "."));
    if (grows && limit.isKnown()) {
      double seconds = (limit.last() - open.last()) / open.perSecond();
      finding.because("At that pace none is left in " + Words.roughly(seconds) + ".");
    }
    DumpedThreads dump = evidence.dump();
    if (opener == null) {
      return List.of(
          finding
              .shownIn(dump == null ? null : dump.recording(), "")
              .next(evidence.profileCommand(Event.FD_LIVE, "-d 5m")));
    }
    finding.sufferedAt(opener.method());
    opener.methods().forEach(finding::at);
    return List.of(
        finding
            .because("It opens them with " + opener.call() + ".")
            .shownIn(opener.recording(), opener.method())
            .next("Close what is opened there, with try-with-resources."));
  }

  /** A server keeps a connection for as long as its client does. A leaked one outlasts that. */
  private static boolean areClients(Site opener, Evidence evidence) {
    DumpedThreads dump = evidence.dump();
    return !opener.isInApplication()
        && opener.call().matches(".*[aA]ccept\\w*")
        && dump != null
        && Descriptors.of(dump.recording().header())
            .filter(open -> open.closeWait() < LEAST_GROWTH / 2)
            .isPresent();
  }

  private static Finding clients(Trend open, Evidence evidence) {
    return new Finding(
            Kind.DESCRIPTOR_LEAK,
            Severity.NOTE,
            "More and more clients stay connected: the descriptors grew from "
                + Words.number(open.first())
                + " to "
                + Words.number(open.last())
                + ".")
        .because("If that does not level off, a client leaks connections. A dump names its host.")
        .next(evidence.command("dump", ""));
  }
}
