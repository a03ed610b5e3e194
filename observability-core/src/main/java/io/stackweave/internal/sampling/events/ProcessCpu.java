package io.stackweave.internal.sampling.events;

import io.stackweave.CaptureOptions;
import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.probe.ProbeCalls;
import java.util.concurrent.TimeUnit;

/** The CPU time that the whole process uses during a CPU profile. */
final class ProcessCpu {
  private static final double MUCH_SYSTEM_TIME = 0.3;
  private static final long LEAST_SYSTEM_TIME = TimeUnit.MILLISECONDS.toNanos(500);

  private final CaptureOptions options;
  private final ProbeCalls probe;
  private long total;
  private long system;

  ProcessCpu(CaptureOptions options, ProbeCalls probe) {
    this.options = options;
    this.probe = probe;
  }

  void start() {
    total = probe.processCpuTime();
    system = probe.processUsage().systemNanos();
  }

  /** Counts up to now, and starts again. Call it before the last samples are walked. */
  void countInto(Collector collector) {
    long totalBefore = total;
    long systemBefore = system;
    start();
    // The process's time says nothing of a few of its threads.
    if (!options.threads().isBlank()) {
      return;
    }
    long used = total - totalBefore;
    collector.processUsed(used);
    if (!options.kernel()
        && system - systemBefore >= Math.max(LEAST_SYSTEM_TIME, (long) (MUCH_SYSTEM_TIME * used))) {
      collector.note(
          "Much of the CPU time was spent in the kernel. To see its frames, run profile --kernel as"
              + " root, or give the option kernel=true.");
    }
  }
}
