package io.stackweave.internal.vitals.jvm;

import io.stackweave.internal.definitions.vitals.Counter;
import io.stackweave.internal.vitals.gauge.Gauge;

/**
 * How long a concurrent collector has been at work. Shenandoah counts that. ZGC only names a cause
 * for as long as a cycle runs, so its time is sampled, and counts from the first look.
 */
final class CycleTime implements Gauge {
  /** After a longer time without a look, the next says nothing of that time. */
  private static final long LONGEST_STEP = 2_000_000_000;

  private static final int NO_CAUSE = 'N' | 'o' << 8 | ' ' << 16 | 'G' << 24;

  private final VmView vm;
  private final long causeAt;
  private long lastLook;
  private long nanos = -1;

  CycleTime(VmView vm) {
    this.vm = vm;
    causeAt = vm.usesZ ? vm.perf.address("sun.gc.cause") : 0;
  }

  void look(long now) {
    if (causeAt != 0) {
      int cause = (int) vm.memory.counter(causeAt, Integer.BYTES);
      boolean works = cause != NO_CAUSE && cause != 0 && now - lastLook < LONGEST_STEP;
      nanos = nanos < 0 ? 0 : nanos + (works ? now - lastLook : 0);
      lastLook = now;
    }
  }

  @Override
  public void read(Reading into) {
    into.putIfKnown(
        Counter.CONCURRENT_TIME,
        vm.usesShenandoah ? vm.perf.number("sun.gc.collector.1.time") : nanos);
  }
}
