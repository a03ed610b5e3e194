package io.stackweave.internal.sampling;

import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.walker.Walk;

/** Where allocations come from: the Java heap, or native memory. One serves one capture. */
interface Allocator {
  /** Does slow work ahead of the start. */
  default void prepare() {}

  /**
   * Feeds an open channel until it is closed. Returns one of the results of a start in {@code
   * EventCalls}.
   *
   * @param keeps whether each sample gets a key, and is followed until it is freed
   */
  int start(Channel channel, boolean keeps);

  /** Takes no more samples, and still follows the kept ones. */
  void mute(Channel channel);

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

  /** How much of a kept allocation has not been freed, from 0 to 1. */
  double shareLeft(long key);

  /** Stops following an allocation. Its key means nothing afterwards. */
  void drop(long key);

  default void tick() {}

  /** Says what the result misses. */
  default void conclude(Collector ended) {}
}
