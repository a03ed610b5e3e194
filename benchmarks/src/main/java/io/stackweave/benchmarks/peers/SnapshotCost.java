package io.stackweave.benchmarks.peers;

import io.stackweave.Stackweave;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * Snapshots of 1,000 threads that are parked 150 frames deep. With the argument "jhsdb" or
 * "jstack", the first snapshot beside that tool.
 */
public final class SnapshotCost {
  private static final int ROUNDS = 7;

  private SnapshotCost() {}

  public static void main(String[] arguments) throws Exception {
    List<Thread> threads = Workloads.parked(1_000);
    if (arguments.length > 0) {
      compareCold(arguments[0]);
      return;
    }
    try (Stackweave stackweave = Stackweave.open()) {
      for (int i = 0; i < 10; i++) {
        stackweave.snapshot("");
        ManagementFactory.getThreadMXBean().dumpAllThreads(false, false);
      }
      compareWarm(stackweave, "parked", List.of());
      compareWarm(stackweave, "having run", threads);
    }
  }

  private static void compareWarm(Stackweave stackweave, String state, List<Thread> toWake)
      throws Exception {
    Ratios time = new Ratios("Warm snapshot, " + state, "ms");
    Ratios held = new Ratios("  of which it held the application", "ms");
    for (int round = 0; round < ROUNDS; round++) {
      double[] ours = measure(toWake, () -> stackweave.snapshot(""));
      double[] theirs =
          measure(toWake, () -> ManagementFactory.getThreadMXBean().dumpAllThreads(false, false));
      time.add(ours[0], theirs[0]);
      held.add(ours[1], theirs[1]);
    }
    time.print("dumpAllThreads");
    held.print("dumpAllThreads");
  }

  /** The time taken, and the time in safepoints and signal handlers. */
  private static double[] measure(List<Thread> toWake, Runnable dump) throws Exception {
    toWake.forEach(LockSupport::unpark);
    Thread.sleep(100);
    Meters.takeHandlerMicros();
    double safepoints = safepointMillis();
    long start = System.nanoTime();
    dump.run();
    double millis = (System.nanoTime() - start) / 1e6;
    return new double[] {
      millis, safepointMillis() - safepoints + Arrays.stream(Meters.takeHandlerMicros()).sum() / 1e3
    };
  }

  private static double safepointMillis() throws Exception {
    Object runtime =
        Class.forName("sun.management.ManagementFactoryHelper")
            .getMethod("getHotspotRuntimeMBean")
            .invoke(null);
    return (long)
        Class.forName("sun.management.HotspotRuntimeMBean")
            .getMethod("getTotalSafepointTime")
            .invoke(runtime);
  }

  private static void compareCold(String tool) throws Exception {
    Ratios cold = new Ratios("First snapshot as text, loading included", "ms");
    long start = System.nanoTime();
    try (Stackweave stackweave = Stackweave.open()) {
      long loaded = System.nanoTime();
      stackweave.snapshot("").render("text");
      long dumped = System.nanoTime();
      String pid = Long.toString(ProcessHandle.current().pid());
      ProcessBuilder command =
          tool.equals("jhsdb")
              ? new ProcessBuilder(SteadyHost.tool(tool), "jstack", "--mixed", "--pid", pid)
              : new ProcessBuilder(SteadyHost.tool(tool), pid);
      if (command.redirectOutput(ProcessBuilder.Redirect.DISCARD).start().waitFor() != 0) {
        System.out.println("  " + tool + " could not attach; jhsdb needs the right to ptrace");
        return;
      }
      double peer = (System.nanoTime() - dumped) / 1e6;
      Ratios afterLoading = new Ratios("First snapshot as text, symbols cold", "ms");
      afterLoading.add((dumped - loaded) / 1e6, peer);
      afterLoading.print(tool);
      cold.add((dumped - start) / 1e6, peer);
      cold.print(tool);
    }
  }
}
