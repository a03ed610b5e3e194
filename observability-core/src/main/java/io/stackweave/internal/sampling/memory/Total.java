package io.stackweave.internal.sampling.memory;

import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.aggregate.SampledThread;
import io.stackweave.internal.definitions.Location;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** What the JVM or the kernel has counted, against which a profile's samples are checked. */
public interface Total {
  /** A row for bytes that belong to no single thread. */
  record Row(String name) implements SampledThread {
    @Override
    public Location toLocation() {
      return new Location(name, 0, 0, false, 0, -1, Map.of());
    }
  }

  /**
   * Bytes that no sample stands for.
   *
   * @param cause in a few words, for the leaf of their stack
   */
  record Shortfall(Map<SampledThread, Long> bytes, String cause) {
    public long sum() {
      return bytes.values().stream().mapToLong(Long::longValue).sum();
    }
  }

  /**
   * Sampling has begun.
   *
   * @param counted says whose samples the profile has
   */
  void begin(List<? extends SampledThread> threads, Predicate<SampledThread> counted);

  default void sampled(SampledThread thread, long weight) {}

  /** A thread has ended, having allocated so much in its life. */
  default void ended(SampledThread thread, long time, long bytes) {}

  /** Reads the count, just before sampling stops or a period ends. */
  void read(List<? extends SampledThread> threads);

  /** Compares, once all samples are in, and notes the result. Counting then starts anew. */
  Optional<Shortfall> check(Collector ended);
}
