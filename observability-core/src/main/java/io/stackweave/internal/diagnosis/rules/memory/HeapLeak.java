package io.stackweave.internal.diagnosis.rules.memory;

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
import io.stackweave.internal.diagnosis.rules.process.VirtualThreadLeak;
import io.stackweave.internal.output.heap.HeapSummary.Holder;
import io.stackweave.internal.output.text.Wording;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The heap keeps more and more. Its counters only suggest that, since garbage that was promoted
 * looks the same. Two readings of what is reachable, some seconds apart, prove it.
 */
public final class HeapLeak implements Rule {
  /** Requests in flight and buffers make what is reachable swing by less. */
  private static final long LEAST_BYTES = 1 << 20;

  /**
   * What would take longer than this to fill the heap is no incident yet, and hard to be sure of.
   */
  private static final double MOST_SECONDS_LEFT = 4 * 3600;

  /** Promoted garbage is collected within minutes, so a rise that lasts so long is no garbage. */
  private static final long LONG_LOOK_NANOS = 120_000_000_000L;

  private record Rise(Holder holder, long bytes, HeapReadings heap) {
    double seconds() {
      return heap.nanos() / 1e9;
    }
  }

  @Override
  public Set<Event> wants(Evidence evidence) {
    if (evidence.profiles(Event.RETAINED).size() > 1) {
      return rise(evidence).isPresent() ? Set.of(Event.ALLOC) : Set.of();
    }
    Trend after = evidence.trend(Counter.HEAP_AFTER_GC);
    long collections =
        Stream.of(Counter.YOUNG_COLLECTIONS, Counter.FULL_COLLECTIONS, Counter.CONCURRENT_CYCLES)
            .mapToLong(counter -> evidence.trend(counter).increase())
            .sum();
    // With hardly a collection, nothing tells whether what was allocated stays.
    long growth = collections < 2 ? HeapFull.growthInUse(evidence) : after.increase();
    boolean suspected = growth >= 2 * LEAST_BYTES || evidence.profile(Event.RETAINED) != null;
    return suspected && HeapFull.canRead(evidence) ? Set.of(Event.RETAINED) : Set.of();
  }

  @Override
  public List<Finding> find(Evidence evidence) {
    return (evidence.profiles(Event.RETAINED).size() > 1
            ? rise(evidence).map(rise -> proved(rise, evidence))
            : suspected(evidence))
        .stream().toList();
  }

  static boolean isProved(Evidence evidence) {
    return rise(evidence).isPresent();
  }

  private static Optional<Rise> rise(Evidence evidence) {
    return HeapReadings.of(evidence)
        .flatMap(HeapLeak::steepest)
        .filter(
            rise -> rise.bytes >= LEAST_BYTES && secondsLeft(rise, evidence) < MOST_SECONDS_LEFT);
  }

  private static Optional<Rise> steepest(HeapReadings heap) {
    return heap.after().holders().stream()
        .map(holder -> new Rise(holder, heap.leastGrowthOf(holder), heap))
        .max(Comparator.comparingLong(Rise::bytes));
  }

  private static double secondsLeft(Rise rise, Evidence evidence) {
    long reachable = rise.heap.after().totals().reachableBytes();
    long room = Math.max(0, evidence.trend(Counter.HEAP_MAX).last() - reachable);
    return room * rise.seconds() / rise.bytes;
  }

  private static Finding proved(Rise rise, Evidence evidence) {
    Holder holder = rise.holder;
    // A queue's tasks are its backlog's doing, and a method lets go of its own list when it ends.
    boolean passing =
        holder.path().stream().anyMatch(frame -> frame.endsWith(".workQueue"))
            || (holder.root().startsWith("a local variable")
                && holder.field().isEmpty()
                && !HeapFull.isNearlyFull(evidence));
    double left = secondsLeft(rise, evidence);
    Finding finding =
        new Finding(
                Kind.HEAP_LEAK,
                passing ? Severity.NOTE : left < 600 ? Severity.CRITICAL : Severity.WARNING,
                "The heap keeps more and more through " + holder.root() + ".")
            .because(holder.sentence() + ".")
            .because(
                "That grew by "
                    + Wording.size(rise.bytes)
                    + " in "
                    + Words.roughly(rise.seconds())
                    + ". Unless it is a cache that is still filling, the heap is full in "
                    + Words.roughly(left)
                    + ".");
    HeapFull.name(holder, finding);
    filler(rise, evidence)
        .ifPresent(
            site -> {
              finding.because("It is probably filled by " + site + ".");
              site.methods().forEach(finding::at);
            });
    // A virtual thread's stack moves into the heap while it waits.
    if (rise.heap.after().classes().stream()
        .limit(3)
        .anyMatch(largest -> largest.name().equals("jdk.internal.vm.StackChunk"))) {
      VirtualThreadLeak.pile(evidence).map(Site::method).ifPresent(finding::blaming);
    }
    return finding
        .shownIn(rise.heap.recording(), holder.field())
        .next(evidence.command("heap", "-o heap.html"));
  }

  /** What allocates in a class on the holder's path, or else at about the pace of its growth. */
  private static Optional<Site> filler(Rise rise, Evidence evidence) {
    Stacks allocations = evidence.profile(Event.ALLOC);
    List<Site> sites = allocations == null ? List.of() : allocations.sites();
    Set<String> classes =
        rise.holder.path().stream().map(HeapLeak::classOf).collect(Collectors.toSet());
    return sites.stream()
        .filter(site -> site.methods().stream().map(HeapLeak::classOf).anyMatch(classes::contains))
        .findFirst()
        .or(() -> sites.stream().limit(1).filter(site -> keepsPace(site, rise)).findFirst());
  }

  private static boolean keepsPace(Site site, Rise rise) {
    double allocated = site.weight() * 1e9 / site.recording().header().durationNanos();
    double kept = rise.bytes / rise.seconds();
    return allocated >= kept / 2 && allocated <= 3 * kept;
  }

  private static String classOf(String member) {
    return member.replaceFirst("(\\$.*|\\.[^.]*)$", "");
  }

  private static Optional<Finding> suspected(Evidence evidence) {
    Trend after = evidence.trend(Counter.HEAP_AFTER_GC);
    long max = evidence.trend(Counter.HEAP_MAX).last();
    if (!after.growsSteadily() || after.increase() < Math.max(2 * LEAST_BYTES, max / 100)) {
      return Optional.empty();
    }
    boolean sure =
        after.spanNanos() >= LONG_LOOK_NANOS
            ? after.increase() >= max / 4
            : HeapFull.isNearlyFull(evidence);
    Finding finding =
        new Finding(
            Kind.HEAP_LEAK,
            sure ? Severity.WARNING : Severity.NOTE,
            "What collections leave in the heap grew from "
                + Wording.size(after.first())
                + " to "
                + Wording.size(after.last())
                + " of "
                + Wording.size(max)
                + " in "
                + Words.roughly(after.spanNanos() / 1e9)
                + ".");
    if (!sure) {
      finding.because("That may be a leak, or old garbage. A look of 5 minutes would tell.");
    }
    return Optional.of(finding.next(evidence.command("heap", "")));
  }
}
