package io.stackweave.internal.bridge;

import io.stackweave.internal.host.room.CpuTimes;

/** A moment from which a load can be told, without disturbing anybody else's reading of it. */
public final class CpuLoad {
  private final CpuTimes times = CpuTimes.now();

  private CpuLoad() {}

  public static CpuLoad now() {
    return new CpuLoad();
  }

  /** The share of its processors that this process has used, or NaN. */
  public double ofProcessSince(CpuLoad earlier) {
    return times.processLoadSince(earlier.times);
  }

  /** The same for the container if it has a CPU quota, and otherwise for the machine. */
  public double ofSystemSince(CpuLoad earlier) {
    return times.systemLoadSince(earlier.times);
  }
}
