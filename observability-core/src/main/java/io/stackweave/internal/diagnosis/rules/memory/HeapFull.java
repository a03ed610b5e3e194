package io.stackweave.internal.diagnosis.rules.memory;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.vitals.Counter;
import io.stackweave.internal.diagnosis.evidence.Evidence;
import io.stackweave.internal.diagnosis.evidence.Stacks;
import io.stackweave.internal.diagnosis.evidence.Trend;
import io.stackweave.internal.diagnosis.finding.Finding;
import io.stackweave.internal.diagnosis.finding.Kind;
import io.stackweave.internal.diagnosis.finding.Rule;
import io.stackweave.internal.diagnosis.finding.Severity;
import io.stackweave.internal.diagnosis.finding.Words;
import io.stackweave.internal.output.heap.HeapSummary;
import io.stackweave.internal.output.heap.HeapSummary.Holder;
import io.stackweave.internal.output.text.Wording;
import io.stackweave.internal.resident.account.Part;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the program keeps leaves the collector too little room to work in. */
public final class HeapFull implements Rule {
  /** G1 holds a tenth back, and needs some more for new objects. */
  private static final double FULL = 0.85;

  /** From here on, collections that take much time do so for lack of room. */
  private static final double TIGHT = 0.65;

  /** In a heap dump, a smaller holder is what any framework has. */
  private static final long GREAT_BYTES = 16 << 20;

  /** How much of a heap can be read for each second of the first look. */
  private static final long BYTES_A_SECOND = 300 << 20;

  @Override
  public Set<Event> wants(Evidence evidence) {
    return left(evidence) >= TIGHT && canRead(evidence) && evidence.profile(Event.RETAINED) == null
        ? Set.of(Event.RETAINED)
        : Set.of();
  }

  @Override
  public List<Finding> find(Evidence evidence) {
    Recording heap = latest(evidence);
    HeapSummary summary = heap == null ? null : HeapSummary.of(heap).orElse(null);
    long max = evidence.trend(Counter.HEAP_MAX).last();
    boolean pressed = GcPressure.isSuffered(evidence);
    // A heap dump does not tell the heap's size, and people take one when it is full.
    boolean dumped = summary != null && max == 0;
    if (HeapLeak.isProved(evidence) || !(dumped || left(evidence) >= (pressed ? TIGHT : FULL))) {
      return List.of();
    }
    boolean sure = pressed || (summary != null && (!dumped || hasOneGreatHolder(summary)));
    Finding finding =
        new Finding(
            Kind.HEAP_FULL,
            pressed ? Severity.CRITICAL : sure ? Severity.WARNING : Severity.NOTE,
            (dumped ? "Of this heap" : "The heap is " + Words.percent(left(evidence)) + " full")
                + (summary == null
                    ? " after a collection, of " + Wording.size(max) + "."
                    : (dumped ? ", " : ", and ") + summary.lead() + "."));
    if (summary == null) {
      if (!sure) {
        finding.because("That may be old garbage, which the collector has had no need to free.");
      }
      return List.of(finding.next(evidence.command("heap", "")));
    }
    finding.because(
        Wording.size(summary.totals().reachableBytes())
            + (dumped ? "" : " of " + Wording.size(max))
            + " are reachable, so no collection can free them.");
    summary.holders().stream().limit(1).forEach(holder -> name(holder, finding));
    return List.of(finding.shownIn(heap, "").next("Make that holder keep less, or raise -Xmx."));
  }

  private static boolean hasOneGreatHolder(HeapSummary heap) {
    long least = Math.max(GREAT_BYTES, heap.totals().reachableBytes() / 2);
    return heap.holders().stream().anyMatch(holder -> holder.bytes() >= least);
  }

  static boolean isNearlyFull(Evidence evidence) {
    return left(evidence) >= FULL || (left(evidence) >= TIGHT && GcPressure.isSuffered(evidence));
  }

  /** A heap that is too large for the time that is left is not even copied. */
  static boolean canRead(Evidence evidence) {
    double seconds = evidence.watchedNanos() / 1e9;
    return evidence.isSaved()
        || evidence.trend(Counter.HEAP_USED).last() <= BYTES_A_SECOND * seconds;
  }

  /** The counters of the heap lag until a collection, so its resident pages are asked too. */
  static long growthInUse(Evidence evidence) {
    return Math.max(
        evidence.trend(Counter.HEAP_USED).increase(),
        evidence.growths().stream().mapToLong(growth -> growth.bytes(Part.JAVA_HEAP)).sum());
  }

  /** The fields on the way to a holder: the root's, and then the nearest. */
  static void name(Holder holder, Finding finding) {
    String root = holder.root();
    finding.at(
        root.startsWith("the static field ") ? root.substring(root.lastIndexOf(' ') + 1) : "");
    finding.at(holder.field());
  }

  /** The share of the heap that is reachable or, failing that, that the last collection left. */
  private static double left(Evidence evidence) {
    Trend max = evidence.trend(Counter.HEAP_MAX);
    return Optional.ofNullable(latest(evidence))
        .flatMap(HeapSummary::of)
        .filter(heap -> max.last() > 0)
        .map(heap -> (double) heap.totals().reachableBytes() / max.last())
        .orElse(evidence.trend(Counter.HEAP_AFTER_GC).of(max));
  }

  private static @Nullable Recording latest(Evidence evidence) {
    List<Stacks> heaps = evidence.profiles(Event.RETAINED);
    return heaps.isEmpty() ? null : heaps.get(heaps.size() - 1).recording();
  }
}
