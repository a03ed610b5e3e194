package io.stackweave.internal.vitals.jvm;

import io.stackweave.internal.hotspot.tables.VitalStatics;
import java.util.concurrent.TimeUnit;

/** Turns the VM's times, which count from its start, into those of {@link System#nanoTime}. */
final class VmClock {
  /** The monotonic time of the VM's start, as the VM sees it; 0 if it is not known. */
  private final long started;

  private long origin;

  VmClock(VmView vm, long now) {
    long at = vm.symbol(VitalStatics.START_TIME);
    started = at == 0 ? 0 : vm.memory.word(at);
    long created = vm.perf.number("sun.rt.createVmBeginTime");
    origin =
        started != 0
            ? started
            : now - TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis() - created);
  }

  long ours(long sinceStart) {
    return origin + sinceStart;
  }

  /** Whether {@link #sinceStart} can be asked. */
  boolean knowsMonotonic() {
    return started != 0;
  }

  long sinceStart(long monotonic) {
    return monotonic - started;
  }

  /**
   * Learns from something that happened between two of our times. The first guess is off if the
   * time of day has been set since the VM started, or its container has a clock of its own.
   */
  void saw(long sinceStart, long notBefore, long notAfter) {
    origin = Math.max(notBefore, Math.min(notAfter, ours(sinceStart))) - sinceStart;
  }
}
