package io.stackweave.internal.definitions;

import org.jspecify.annotations.Nullable;

/**
 * One stack of one thread.
 *
 * @param timeNanos since the epoch
 * @param context the leaf's calling context; a stack is never empty
 * @param weight how much it stands for, in the unit of the capture's event. A thread that sleeps on
 *     gets one heavy sample.
 * @param virtualThreadId the id of the virtual thread that the location carried, or 0
 */
public record Sample(
    long timeNanos,
    int location,
    int context,
    long weight,
    ThreadState state,
    @Nullable SpanLink span,
    long virtualThreadId) {
  /** The same stack at another time, and with another weight. */
  public Sample part(long atNanos, long partsWeight) {
    return new Sample(atNanos, location, context, partsWeight, state, span, virtualThreadId);
  }

  /** Whether it repeats, under a lock's holder, time that other samples have under the waiters. */
  public boolean holder() {
    return state == ThreadState.HOLDING;
  }
}
