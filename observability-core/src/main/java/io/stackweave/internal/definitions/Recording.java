package io.stackweave.internal.definitions;

import io.stackweave.Event;
import io.stackweave.internal.definitions.vitals.Vitals;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A whole capture, which nobody changes. The samples of one location are in order of time.
 *
 * <p>A lock profile has its time twice: under the waiters, and under the holders. Whatever sums
 * weights takes {@link #waiters} or {@link #holders} first.
 */
public record Recording(Header header, Definitions definitions, Samples samples, Vitals vitals) {
  /** One without vital signs. To change a recording, use its own methods, which keep them. */
  public Recording(Header header, Definitions definitions, Samples samples) {
    this(header, definitions, samples, Vitals.NONE);
  }

  public Recording withHeader(Header other) {
    return new Recording(other, definitions, samples, vitals);
  }

  public Recording withVitals(Vitals other) {
    return new Recording(header, definitions, samples, other);
  }

  /** Without the samples of lock holders; for any other event than lock, itself. */
  public Recording waiters() {
    return header.event() == Event.LOCK ? keeping(sample -> !sample.holder()) : this;
  }

  /** Only the samples of lock holders. */
  public Recording holders() {
    return keeping(Sample::holder);
  }

  /** Whether it is the holders' side of a lock profile. */
  public boolean showsHolders() {
    return !samples.isEmpty() && samples.stream().allMatch(Sample::holder);
  }

  /** The sum of the weights, with a lock's time counted once, and without queued tasks. */
  public long count() {
    long holders = header.event() == Event.LOCK ? samples.holdersWeight() : 0;
    long others = samples.totalWeight() - holders - Queue.weightIn(this);
    return others == 0 ? holders : others;
  }

  /** Some of the samples, with only the definitions that they use. */
  public Recording keeping(Predicate<Sample> wanted) {
    return changing(sample -> wanted.test(sample) ? sample : null);
  }

  /** Likewise, with each sample replaced by another, or dropped for null. */
  public Recording changing(Function<Sample, @Nullable Sample> change) {
    List<Location> keptLocations = new ArrayList<>();
    int[] locations = new int[definitions.locations().size()];
    Arrays.fill(locations, -1);
    int[] contexts = new int[definitions.contextCount()];
    Samples chosen = new Samples();
    for (Sample original : samples) {
      Sample sample = change.apply(original);
      if (sample != null) {
        if (locations[sample.location()] < 0) {
          locations[sample.location()] = keptLocations.size();
          keptLocations.add(definitions.locations().get(sample.location()));
        }
        contexts[sample.context()] = 1;
        chosen.add(
            new Sample(
                sample.timeNanos(),
                locations[sample.location()],
                sample.context(),
                sample.weight(),
                sample.state(),
                sample.span(),
                sample.virtualThreadId()));
      }
    }
    Definitions kept = definitions.subset(contexts, keptLocations);
    chosen.translate(contexts, 0);
    return new Recording(header, kept, chosen, vitals);
  }

  /** The process's CPU time that no sample covers, or -1 if that is not known. */
  public long uncoveredCpuNanos() {
    return header.processCpuNanos() < 0
        ? -1
        : Math.max(
            0, header.processCpuNanos() - samples.totalWeight() * header.generator().periodNanos());
  }

  /** The weight of the samples that have a gap, by the name of the gap nearest their root. */
  public Map<String, Long> gaps() {
    int[] firstGap = new int[definitions.contextCount()];
    for (int context = 0; context < firstGap.length; context++) {
      int parent = definitions.parent(context);
      int above = parent == Definitions.NO_CONTEXT ? -1 : firstGap[parent];
      firstGap[context] =
          above < 0 && definitions.frame(context).kind() == FrameKind.GAP ? context : above;
    }
    Map<String, Long> gaps = new TreeMap<>();
    boolean holders = showsHolders();
    for (Sample sample : samples) {
      if (firstGap[sample.context()] >= 0 && sample.holder() == holders) {
        gaps.merge(
            definitions.frame(firstGap[sample.context()]).name(), sample.weight(), Long::sum);
      }
    }
    return gaps;
  }

  /** About how much heap it takes. */
  public long bytes() {
    return definitions.bytes() + samples.bytes() + vitals.bytes();
  }
}
