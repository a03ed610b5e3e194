package io.stackweave.internal.host.room;

import java.nio.file.Path;
import java.util.BitSet;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;

/**
 * The kernel's counts of CPU time at one moment. Two of them give a load, and taking one changes
 * nothing. The JDK's own loads cover the time since anybody last asked for them.
 *
 * @param processors how many the process can keep busy, which under a quota may be a fraction
 * @param systemBusy of the container if it has a quota, and otherwise of the process's processors
 * @param systemTotal the most that {@code systemBusy} could have reached
 */
public record CpuTimes(
    long nanos, long processNanos, double processors, double systemBusy, double systemTotal) {
  /** The unit of the times in /proc, on every processor that Linux runs Java on. */
  private static final long TICK = TimeUnit.MILLISECONDS.toNanos(10);

  private static final int USER_TIME_AFTER_NAME = 11;
  private static final int IDLE = 4, IO_WAIT = 5, STEAL = 8;

  public static CpuTimes now() {
    return read(
        Path.of("/proc"),
        ProcessLimits.OWN,
        Runtime.getRuntime().availableProcessors(),
        System.nanoTime());
  }

  static CpuTimes read(Path proc, ProcessLimits limits, int processors, long nanos) {
    long[] times = userAndSystem(KernelFiles.read(proc.resolve("self/stat")));
    long process = times[0] < 0 ? KernelFiles.ABSENT : times[0] + times[1];
    CpuQuota tightest = CpuQuota.of(limits);
    double quota = tightest == null ? Double.POSITIVE_INFINITY : tightest.cores();
    long container = quota == Double.POSITIVE_INFINITY ? KernelFiles.ABSENT : groupNanos(limits);
    double usable = Math.min(processors, quota);
    if (container != KernelFiles.ABSENT) {
      return new CpuTimes(nanos, process, usable, (double) container, quota * (double) nanos);
    }
    BitSet allowed = allowed(KernelFiles.read(proc.resolve("self/status")));
    long[] ticks = ticksOf(allowed, proc);
    long total = LongStream.of(ticks).sum();
    return new CpuTimes(
        nanos,
        process,
        usable,
        (double) (total - ticks[IDLE] - ticks[IO_WAIT] - ticks[STEAL]),
        (double) total);
  }

  /**
   * For how long some processors have had nothing to run, summed; 0 if the kernel does not tell.
   */
  public static long idleNanos(BitSet processors, Path proc) {
    long[] ticks = ticksOf(processors, proc);
    return TICK * (ticks[IDLE] + ticks[IO_WAIT]);
  }

  /** By column. A line reads "cpu3 user nice system idle iowait irq softirq steal". */
  private static long[] ticksOf(BitSet processors, Path proc) {
    long[] ticks = new long[STEAL + 1];
    for (String line : KernelFiles.read(proc.resolve("stat")).lines().toList()) {
      String[] words = line.startsWith("cpu") ? line.split(" ", -1) : new String[0];
      if (words.length > STEAL
          && words[0].length() > 3
          && (processors.isEmpty() || processors.get(Integer.parseInt(words[0].substring(3))))) {
        for (int column = 1; column <= STEAL; column++) {
          ticks[column] += Long.parseLong(words[column]);
        }
      }
    }
    return ticks;
  }

  /** From 0 to 1, or NaN if the kernel does not tell. */
  public double processLoadSince(CpuTimes earlier) {
    return processNanos < 0 || earlier.processNanos < 0
        ? Double.NaN
        : share(
            (double) (processNanos - earlier.processNanos), processors * (nanos - earlier.nanos));
  }

  /** Likewise. */
  public double systemLoadSince(CpuTimes earlier) {
    return processors != earlier.processors
        ? Double.NaN
        : share(systemBusy - earlier.systemBusy, systemTotal - earlier.systemTotal);
  }

  private static double share(double part, double whole) {
    return part < 0 || whole <= 0 ? Double.NaN : Math.min(1, part / whole);
  }

  /** A process's two CPU times in nanoseconds, from its stat file; negative if it has none. */
  public static long[] userAndSystem(String stat) {
    String[] fields =
        stat.substring(stat.lastIndexOf(')') + 1).strip().split(" ", USER_TIME_AFTER_NAME + 3);
    return fields.length <= USER_TIME_AFTER_NAME + 1
        ? new long[] {KernelFiles.ABSENT, KernelFiles.ABSENT}
        : new long[] {
          TICK * Long.parseLong(fields[USER_TIME_AFTER_NAME]),
          TICK * Long.parseLong(fields[USER_TIME_AFTER_NAME + 1])
        };
  }

  /** Of the innermost group that counts it. */
  private static long groupNanos(ProcessLimits limits) {
    long first = KernelFiles.ABSENT;
    long second = KernelFiles.ABSENT;
    for (Path group : limits.groupsOf("cpuacct")) {
      long nanos = number(group, "cpuacct.usage");
      long micros = KernelFiles.number(KernelFiles.read(group.resolve("cpu.stat")), "usage_usec ");
      first = nanos == KernelFiles.ABSENT ? first : nanos;
      second = micros == KernelFiles.ABSENT ? second : 1000 * micros;
    }
    return first == KernelFiles.ABSENT ? second : first;
  }

  private static long number(Path group, String file) {
    return KernelFiles.number(KernelFiles.read(group.resolve(file)), "");
  }

  /** The processors that a status file allows, in a list such as "0-3,8". */
  public static BitSet allowed(String status) {
    String label = "Cpus_allowed_list:";
    BitSet allowed = new BitSet();
    for (String line : status.lines().filter(one -> one.startsWith(label)).toList()) {
      for (String range : line.substring(label.length()).strip().split(",", -1)) {
        String[] ends = range.split("-", -1);
        allowed.set(Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1]) + 1);
      }
    }
    return allowed;
  }
}
