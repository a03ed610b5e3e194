package io.stackweave.internal.sampling;

import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.definitions.InterruptGenerator;

/**
 * What makes the samples of one capture, and what they weigh. Making one starts nothing. All
 * methods run on the walker's thread, with the probe active, in this order:
 *
 * <pre>
 * prepare  start  tick*  (flush  resume  tick*)*  stop
 * </pre>
 *
 * <p>Only continuous mode calls {@link #flush} and {@link #resume}. After a failure at any point,
 * {@link #abandon} is the last call.
 */
public interface EventSource {
  /** What a sample's weight stands for. */
  InterruptGenerator generator();

  /**
   * Does the work that must not count as time of the capture.
   *
   * @throws IllegalStateException with the cause and the cure, if this JVM cannot give the event
   */
  void prepare();

  void start(Collector into);

  /** Does what is due, and returns within how many nanoseconds it wants the next call. */
  long tick();

  /** Whether it has all that it came for. A source that samples for a duration never has. */
  default boolean complete() {
    return false;
  }

  /** Gives the collector all samples up to now, and tells it when that was. */
  void flush();

  /** Sends the samples after a flush to another collector. */
  void resume(Collector into);

  /** As {@link #flush}, and leaves the application as it was before the start. */
  void stop();

  /** Leaves the application as it was, and delivers nothing. It may be called more than once. */
  void abandon();

  /** In place of {@link #stop}, when the probe is gone: gives the collector what is held back. */
  default void salvage() {}
}
