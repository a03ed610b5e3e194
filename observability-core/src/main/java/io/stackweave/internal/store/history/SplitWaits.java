package io.stackweave.internal.store.history;

import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.Samples;
import io.stackweave.internal.definitions.properties.SingleWaits;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Makes one sample again of a wait that the end of a period has cut in two. */
final class SplitWaits {
  private record Waiter(int location, long virtualThreadId) {}

  private final Samples samples;

  /** The waits that lasted to the end of the last period, and of this one, by their indexes. */
  private Map<Waiter, Integer> cut = new HashMap<>();

  private Map<Waiter, Integer> reaching = new HashMap<>();
  private @Nullable SingleWaits single;
  private long slack;
  private long start;
  private long end;

  SplitWaits(Samples samples) {
    this.samples = samples;
  }

  void begin(Recording period) {
    single = new SingleWaits(period);
    slack = 2 * period.header().generator().periodNanos();
    start = period.header().startNanos();
    cut = start - end <= slack ? reaching : new HashMap<>();
    reaching = new HashMap<>();
    end = PeriodJoiner.end(period);
  }

  /** Takes a sample as its period has it, and as the joined recording does. */
  void add(Sample original, Sample sample) {
    long nanos = Objects.requireNonNull(single).nanos(original);
    Waiter waiter = new Waiter(sample.location(), sample.virtualThreadId());
    Integer index = cut.remove(waiter);
    if (index != null
        && nanos > 0
        && original.timeNanos() - start <= slack
        && goesOn(samples.get(index), sample)) {
      samples.addWeight(index, sample.weight());
    } else {
      index = samples.size();
      samples.add(sample);
    }
    if (nanos > 0 && original.timeNanos() + nanos >= end - slack / 2) {
      reaching.put(waiter, index);
    } else {
      reaching.remove(waiter);
    }
  }

  private static boolean goesOn(Sample before, Sample after) {
    return before.part(0, 0).equals(after.part(0, 0));
  }
}
