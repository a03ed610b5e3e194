package io.stackweave.internal.diagnosis.rules.memory;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.diagnosis.evidence.Evidence;
import io.stackweave.internal.diagnosis.evidence.Stacks;
import io.stackweave.internal.output.heap.HeapSummary;
import io.stackweave.internal.output.heap.HeapSummary.Holder;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * What was reachable at two moments.
 *
 * @param nanos the time between them
 * @param recording the later one's
 */
record HeapReadings(HeapSummary before, HeapSummary after, long nanos, Recording recording) {
  /** What only lends its structure to whoever holds it. */
  private static final Pattern CONTAINERS =
      Pattern.compile("(java|jdk|sun|com\\.github\\.benmanes)\\..*|[^.]*");

  static Optional<HeapReadings> of(Evidence evidence) {
    List<Stacks> heaps = evidence.profiles(Event.RETAINED);
    if (heaps.size() < 2) {
      return Optional.empty();
    }
    Recording first = heaps.get(0).recording();
    Recording second = heaps.get(1).recording();
    long nanos = second.header().startNanos() - first.header().startNanos();
    return HeapSummary.of(first)
        .flatMap(
            before ->
                HeapSummary.of(second)
                    .map(after -> new HeapReadings(before, after, nanos, second)));
  }

  /**
   * How much a holder of the later reading has surely grown. Either of its ends may differ between
   * the two: the root that is named for what several share, and the field at which memory piles up.
   * What Stackweave keeps has a limit, and grows with the diagnosis itself, so that counts for
   * nothing.
   */
  long leastGrowthOf(Holder holder) {
    long total = after.totals().reachableBytes() - before.totals().reachableBytes();
    long byRoot = growth(other -> other.root().equals(holder.root()));
    long byField =
        holder.field().isEmpty() ? byRoot : growth(other -> other.field().equals(holder.field()));
    return isOurs(holder)
        ? 0
        : Math.min(total - growth(HeapReadings::isOurs), Math.min(byRoot, byField));
  }

  private long growth(Predicate<Holder> which) {
    LongSummaryStatistics now = sizes(after, which);
    LongSummaryStatistics then = sizes(before, which);
    // One that is new in a full list may have been just below it.
    long unlisted =
        before.holders().size() < HeapSummary.MAX_HOLDERS ? 0 : sizes(before, any -> true).getMin();
    return now.getSum() - then.getSum() - unlisted * Math.max(0, now.getCount() - then.getCount());
  }

  private static LongSummaryStatistics sizes(HeapSummary heap, Predicate<Holder> which) {
    return heap.holders().stream().filter(which).mapToLong(Holder::bytes).summaryStatistics();
  }

  private static boolean isOurs(Holder holder) {
    return holder.path().stream()
        .filter(CONTAINERS.asMatchPredicate().negate())
        .reduce((outer, inner) -> inner)
        .filter(Stacks.OUR_CODE.asMatchPredicate())
        .isPresent();
  }
}
