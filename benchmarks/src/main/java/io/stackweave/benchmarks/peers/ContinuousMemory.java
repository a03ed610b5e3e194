package io.stackweave.benchmarks.peers;

import io.stackweave.CaptureOptions;
import io.stackweave.Settings;
import io.stackweave.Stackweave;
import io.stackweave.internal.bridge.Diagnostics;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.Locale;

/**
 * Resident memory under continuous mode, and what a known stack allocates. The arguments are the
 * number of minutes, and "touched" if the whole heap is resident from the start, or "fresh". With
 * {@code -Dlight=true} it takes as many samples from a fifth of the work, for a shared machine.
 */
public final class ContinuousMemory {
  private ContinuousMemory() {}

  @SuppressWarnings("try") // The workload only has to run.
  public static void main(String[] arguments) throws Exception {
    Workloads.parked(100);
    boolean light = Boolean.getBoolean("light");
    Settings settings =
        Settings.empty()
            .with("continuous.wall-interval", "200ms")
            .with("continuous.cpu-interval", light ? "4ms" : "20ms");
    Workloads.Step deep = Workloads.named("deep");
    try (Stackweave stackweave = Stackweave.open(settings);
        AutoCloseable workload =
            Workloads.inBackground(light ? Workloads.resting(deep, 4) : deep)) {
      Thread.sleep(3_000);
      boolean touched = arguments[1].equals("touched");
      double idle = megabytes(touched);
      stackweave.startContinuous();
      System.out.print("  MB above idle in a " + arguments[1] + " heap, by the minute:");
      for (int minute = 0; minute < Integer.parseInt(arguments[0]); minute++) {
        Thread.sleep(60_000);
        System.out.printf(Locale.ROOT, " %.0f", megabytes(touched) - idle).flush();
      }
      System.out.println();
      stackweave.stopContinuous();
      measureAllocation(stackweave);
    }
  }

  /** A heap that is all resident hides what is kept in it, so that is added. */
  private static double megabytes(boolean touched) throws IOException {
    if (!touched) {
      return Meters.residentMegabytes();
    }
    System.gc();
    return Meters.residentMegabytes()
        + ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() / 1048576.0;
  }

  private static void measureAllocation(Stackweave stackweave) throws InterruptedException {
    long id = stackweave.start(CaptureOptions.parse("interval=4ms threads=workload"));
    long walker =
        Thread.getAllStackTraces().keySet().stream()
            .filter(thread -> thread.getName().equals("stackweave-walker"))
            .findFirst()
            .orElseThrow()
            .getId();
    com.sun.management.ThreadMXBean threads =
        (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    double[] bytesPerSample = new double[9];
    for (int i = 0; i < bytesPerSample.length; i++) {
      long samples = Diagnostics.of(stackweave).statistics().samplesTaken();
      long bytes = threads.getThreadAllocatedBytes(walker);
      Thread.sleep(400);
      bytesPerSample[i] =
          (threads.getThreadAllocatedBytes(walker) - bytes)
              / (double) (Diagnostics.of(stackweave).statistics().samplesTaken() - samples);
    }
    stackweave.stop(id);
    // What a sample allocates is in every window. Some also list the threads, for the filter.
    System.out.println(
        "  Bytes allocated per sample of a known stack, in 400 ms windows: "
            + Arrays.stream(bytesPerSample).mapToObj(Math::round).toList());
  }
}
