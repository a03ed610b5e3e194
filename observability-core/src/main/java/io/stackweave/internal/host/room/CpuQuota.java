package io.stackweave.internal.host.room;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The tightest CPU quota that a process is under, and the control group that has it. */
public record CpuQuota(Path group, double cores) {
  /** Null if there is none. Each version of control groups has its own files. */
  public static @Nullable CpuQuota of(ProcessLimits limits) {
    CpuQuota least = null;
    for (Path group : limits.groupsOf("cpu")) {
      String both = KernelFiles.read(group.resolve("cpu.max"));
      long quota = KernelFiles.number(both.isEmpty() ? read(group, "quota") : both, "");
      if (quota > 0) {
        long period =
            both.isEmpty()
                ? KernelFiles.number(read(group, "period"), "")
                : KernelFiles.number(both, quota + " ");
        double cores = (double) quota / period;
        if (period > 0 && (least == null || cores <= least.cores)) {
          least = new CpuQuota(group, cores);
        }
      }
    }
    return least;
  }

  private static String read(Path group, String what) {
    return KernelFiles.read(group.resolve("cpu.cfs_" + what + "_us"));
  }
}
