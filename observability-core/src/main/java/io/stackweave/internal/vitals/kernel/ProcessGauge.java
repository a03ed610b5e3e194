package io.stackweave.internal.vitals.kernel;

import io.stackweave.internal.definitions.vitals.Counter;
import io.stackweave.internal.host.room.CpuQuota;
import io.stackweave.internal.host.room.CpuTimes;
import io.stackweave.internal.host.room.KernelFiles;
import io.stackweave.internal.host.room.MemoryCharge;
import io.stackweave.internal.host.room.ProcessLimits;
import io.stackweave.internal.vitals.gauge.Gauge;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A process's memory and CPU time, against what its container allows. */
public final class ProcessGauge implements Gauge {
  /** Limits can change, but finding them costs more than all the rest. */
  private static final long LIMITS_PERIOD = TimeUnit.SECONDS.toNanos(30);

  private final Path process;
  private final ProcessLimits limits;
  private long nextLookAtLimits = System.nanoTime();
  private @Nullable CpuQuota quota;
  private long millicores;
  private long descriptorLimit;

  /**
   * @param process its folder under /proc
   */
  public ProcessGauge(Path process, ProcessLimits limits) {
    this.process = process;
    this.limits = limits;
  }

  @Override
  public void read(Reading into) {
    String status = KernelFiles.read(process.resolve("status"));
    long residentKb = KernelFiles.number(status, "VmRSS:");
    if (residentKb == KernelFiles.ABSENT) {
      return;
    }
    into.put(Counter.RESIDENT, 1024 * residentKb);
    if (System.nanoTime() - nextLookAtLimits >= 0) {
      lookAtLimits(status);
    }
    into.putIfKnown(Counter.CORES_ALLOWED, millicores);
    into.putIfKnown(Counter.DESCRIPTOR_LIMIT, descriptorLimit);
    long[] userAndSystem = CpuTimes.userAndSystem(KernelFiles.read(process.resolve("stat")));
    into.putIfKnown(Counter.CPU_USER, userAndSystem[0]);
    into.putIfKnown(Counter.CPU_SYSTEM, userAndSystem[1]);
    MemoryCharge charge = limits.memoryCharge().orElse(null);
    if (charge != null) {
      into.putIfKnown(Counter.CONTAINER_MEMORY, charge.used() - charge.cached());
      into.put(Counter.CONTAINER_LIMIT, charge.limit());
    }
    if (quota != null) {
      String stat = KernelFiles.read(quota.group().resolve("cpu.stat"));
      long micros = KernelFiles.number(stat, "throttled_usec ");
      into.putIfKnown(Counter.QUOTA_PERIODS, KernelFiles.number(stat, "nr_periods "));
      into.putIfKnown(Counter.THROTTLED_PERIODS, KernelFiles.number(stat, "nr_throttled "));
      into.putIfKnown(
          Counter.THROTTLED_TIME,
          micros >= 0 ? 1000 * micros : KernelFiles.number(stat, "throttled_time "));
    }
  }

  private void lookAtLimits(String status) {
    nextLookAtLimits = System.nanoTime() + LIMITS_PERIOD;
    quota = CpuQuota.of(limits);
    int allowed = CpuTimes.allowed(status).cardinality();
    double cores = allowed == 0 ? Double.POSITIVE_INFINITY : allowed;
    cores = quota == null ? cores : Math.min(cores, quota.cores());
    millicores = Double.isInfinite(cores) ? KernelFiles.ABSENT : Math.round(1000 * cores);
    descriptorLimit =
        KernelFiles.number(KernelFiles.read(process.resolve("limits")), "Max open files");
  }
}
