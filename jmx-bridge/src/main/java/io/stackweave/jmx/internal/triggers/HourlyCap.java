package io.stackweave.jmx.internal.triggers;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;

/** Admits so many firings in any sixty minutes, from all rules and stalls together. */
final class HourlyCap {
  private final long max;
  private final Deque<Long> admitted = new ArrayDeque<>();

  HourlyCap(long max) {
    this.max = max;
  }

  synchronized boolean admit(long nanos) {
    return used(nanos) < max && admitted.add(nanos);
  }

  synchronized int used(long nanos) {
    while (!admitted.isEmpty() && nanos - admitted.getFirst() >= TimeUnit.HOURS.toNanos(1)) {
      admitted.removeFirst();
    }
    return admitted.size();
  }
}
