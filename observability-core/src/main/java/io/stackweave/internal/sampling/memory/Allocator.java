package io.stackweave.internal.sampling.memory;

import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.walker.stack.Walk;
import java.util.Optional;

/** Where allocations come from: the Java heap, or native memory. One serves one capture. */
public interface Allocator extends Followed {
  /** Does slow work ahead of the start. */
  default void prepare() {}

  /**
   * Feeds an open channel until it is closed. Returns one of the results of a start in {@code
   * ProbeCalls}.
   *
   * @param keeps whether each sample gets a key, and is followed until it is freed
   */
  int start(int channel, boolean keeps);

  /** Takes no more samples, and still follows the kept ones. */
  void mute(int channel);

  /** What a record's name is called as a leaf. */
  String leafName(String recorded);

  /**
   * The first frame that is the application's.
   *
   * @param from the first frame that is not the probe's
   */
  int firstCaller(Walk walk, int from);

  /** Whether the probe made the allocation, on a thread of the application. */
  default boolean isProbes(Walk walk, int from) {
    return false;
  }

  /** What to check the samples of a started channel against, if anything can tell. */
  Optional<Total> total(int channel);

  default void tick() {}

  /** Says what the result misses. */
  default void conclude(Collector ended) {}
}
