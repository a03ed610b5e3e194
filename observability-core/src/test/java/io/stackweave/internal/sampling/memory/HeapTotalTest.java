package io.stackweave.internal.sampling.memory;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.aggregate.Counters;
import io.stackweave.internal.aggregate.SampledThread;
import io.stackweave.internal.definitions.Location;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HeapTotalTest {
  private static final long MB = 1 << 20;
  private static final long INTERVAL = MB / 2;

  private record Worker(int slot) implements SampledThread {
    @Override
    public String name() {
      return "worker-" + slot;
    }

    @Override
    public Location toLocation() {
      return new Total.Row(name()).toLocation();
    }
  }

  private final long[] counts = new long[200];
  private final List<Worker> workers = IntStream.range(0, 200).mapToObj(Worker::new).toList();
  private final HeapTotal total =
      new HeapTotal(ids -> Arrays.setAll(ids, i -> counts[(int) (ids[i] >> 32)]), INTERVAL, true);

  @Test
  void chanceLeavesNoGapInAThousandPeriods() {
    SplittableRandom random = new SplittableRandom(1);
    total.begin(workers, thread -> true);
    for (int period = 0; period < 1000; period++) {
      long most = 1L << random.nextInt(10, 24);
      for (Worker worker : workers) {
        long bytes = random.nextLong(most);
        counts[worker.slot()] += bytes;
        for (double at = 0; (at += random.nextExponential() * INTERVAL) < bytes; ) {
          total.sampled(worker, INTERVAL);
        }
      }
      assertThat(check()).isEmpty();
    }
  }

  @Test
  void aGapGoesToTheChosenThreadsThatLackSamples() {
    Arrays.fill(counts, 1000 * MB);
    total.begin(workers, thread -> thread.slot() != 2);
    for (int slot = 0; slot < 3; slot++) {
      counts[slot] += 100 * MB;
    }
    for (int i = 0; i < 200; i++) {
      total.sampled(workers.get(0), INTERVAL);
    }
    Worker brief = new Worker(1000);
    total.ended(brief, System.nanoTime(), 50 * MB);
    total.ended(new Worker(1001), System.nanoTime() - 60_000_000_000L, 1000 * MB);

    assertThat(check().orElseThrow().bytes())
        .isEqualTo(Map.of(workers.get(1), 100 * MB, brief, 50 * MB));
    assertThat(check()).isEmpty();
  }

  private Optional<Total.Shortfall> check() {
    total.read(workers);
    return total.check(new Collector(MB, new Counters(), 0));
  }
}
