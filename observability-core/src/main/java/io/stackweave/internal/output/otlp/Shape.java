package io.stackweave.internal.output.otlp;

import java.util.Map;
import java.util.function.LongUnaryOperator;

/**
 * How a recording is to look to a store.
 *
 * @param droppedAttributes how many attributes were left out of the resource
 * @param resourceOnSamples whether every sample repeats the resource's attributes
 * @param apart whether the store has this time already, so that it must go under another type
 * @param partBytes a request ends with the sample that takes it past this
 * @param freeTime gives the first time, from the one given on, that the store will not take for a
 *     repeat of another profile's
 */
public record Shape(
    Map<String, ?> resource,
    int droppedAttributes,
    boolean resourceOnSamples,
    Threads threads,
    boolean apart,
    int partBytes,
    LongUnaryOperator freeTime) {
  /** Which samples say what thread they are from. In a store, each thread becomes a series. */
  public enum Threads {
    NONE,
    /** Those of a bounded number of threads, and of no virtual one. */
    BUSIEST,
    ALL
  }
}
