package io.stackweave.internal.vitals.kernel;

import io.stackweave.internal.definitions.vitals.Counter;
import io.stackweave.internal.host.room.CpuTimes;
import io.stackweave.internal.host.room.KernelFiles;
import io.stackweave.internal.vitals.gauge.Gauge;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * What the kernel counts only by thread: the wait for a core, and the collector's CPU time. A
 * thread that has ended counts with what it had at the last reading.
 */
public final class SchedulerGauge implements Gauge {
  /** Each takes a file to read, on the thread that has samples to walk. */
  public static final int MAX_THREADS = 1000;

  private static final Pattern COLLECTOR =
      Pattern.compile("[XZ](Worker|Driver|Director|Unmapper|Uncommitter)|Shenandoah");

  private record Task(boolean collects, long cpuNanos, long waitNanos) {}

  private final Path process;
  private final boolean findsCollector;
  private Map<String, Task> tasks = Map.of();
  private long waitNanos;
  private long collectorNanos;

  /**
   * @param process its folder under /proc
   */
  public SchedulerGauge(Path process, boolean findsCollector) {
    this.process = process;
    this.findsCollector = findsCollector;
  }

  @Override
  public void read(Reading into) {
    String status = KernelFiles.read(process.resolve("status"));
    long threads = KernelFiles.number(status, "Threads:");
    String[] tids = threads > MAX_THREADS ? null : process.resolve("task").toFile().list();
    if (tids == null) {
      return;
    }
    Map<String, Task> now = new HashMap<>();
    for (String tid : tids) {
      Path folder = process.resolve("task/" + tid);
      // It reads "ran waited turns". A kernel that does not count has zeros.
      String[] words = KernelFiles.read(folder.resolve("schedstat")).split(" ", -1);
      long cpu = words.length < 3 ? 0 : KernelFiles.number(words[0], "");
      if (cpu > 0) {
        long waited = Math.max(0, KernelFiles.number(words[1], ""));
        Task before = tasks.get(tid);
        if (before == null || before.cpuNanos() > cpu || before.waitNanos() > waited) {
          before = new Task(findsCollector && isCollector(folder), 0, 0);
        }
        waitNanos += waited - before.waitNanos();
        collectorNanos += before.collects() ? cpu - before.cpuNanos() : 0;
        now.put(tid, new Task(before.collects(), cpu, waited));
      } else if (tasks.containsKey(tid)) {
        // With no descriptor to spare, it would otherwise count anew at the next reading.
        now.put(tid, tasks.get(tid));
      }
    }
    tasks = now;
    if (!now.isEmpty()) {
      into.put(Counter.RUN_QUEUE_TIME, waitNanos);
      long idle = CpuTimes.idleNanos(CpuTimes.allowed(status), process.resolve(".."));
      into.putIfKnown(Counter.CPU_IDLE, idle > 0 ? idle : -1);
      into.putIfKnown(Counter.CONCURRENT_CPU, collectorNanos > 0 ? collectorNanos : -1);
    }
  }

  private static boolean isCollector(Path task) {
    return COLLECTOR.matcher(KernelFiles.read(task.resolve("comm"))).lookingAt();
  }
}
