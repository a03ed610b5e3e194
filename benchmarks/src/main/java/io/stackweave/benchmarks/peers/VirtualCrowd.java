package io.stackweave.benchmarks.peers;

import com.sun.management.HotSpotDiagnosticMXBean;
import io.stackweave.Capture;
import io.stackweave.CaptureOptions;
import io.stackweave.Stackweave;
import io.stackweave.testing.Loom;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Semaphore;

/**
 * 100,000 virtual threads wait on a semaphore, 20 calls deep. With the argument "snapshot", a
 * snapshot as a text file beside the JDK's own thread dump; with "wall" and seconds, what a wall
 * profile costs; with "command", seconds and the launcher, the same by the command line. Each is
 * the first capture of its JVM.
 */
public final class VirtualCrowd {
  private static final int THREADS = 100_000;
  private static final int DEPTH = 20;
  private static final int ROUNDS = 3;
  private static final Semaphore POOL = new Semaphore(0);

  private VirtualCrowd() {}

  public static void main(String[] arguments) throws Exception {
    if (Runtime.version().feature() < 21) {
      System.out.println("  needs JDK 21 or later");
      return;
    }
    for (int i = 0; i < THREADS; i++) {
      Loom.start("request-" + i, () -> borrow(DEPTH));
    }
    while (POOL.getQueueLength() < THREADS) {
      Thread.sleep(200);
    }
    System.gc();
    switch (arguments[0]) {
      case "wall" -> measureWall(Integer.parseInt(arguments[1]));
      case "command" -> measureCommand(Integer.parseInt(arguments[1]), arguments[2]);
      default -> compareSnapshots();
    }
  }

  private static void borrow(int depth) {
    if (depth > 1) {
      borrow(depth - 1);
    } else {
      POOL.acquireUninterruptibly();
    }
  }

  private static void compareSnapshots() throws Exception {
    Path file = Files.createTempDirectory("crowd").resolve("dump.txt");
    Ratios first = new Ratios("First snapshot as text, loading included", "ms");
    Ratios later = new Ratios("Later snapshots as text", "ms");
    long heapBefore = usedHeap();
    long start = System.nanoTime();
    try (Stackweave stackweave = Stackweave.open()) {
      for (int round = 0; round <= ROUNDS; round++) {
        Capture snapshot = stackweave.snapshot("");
        Files.writeString(file, snapshot.render("text"));
        double ours = (System.nanoTime() - start) / 1e6;
        if (round == 0) {
          System.out.printf(
              Locale.ROOT,
              "  %d threads under their stack, in %d lines; the heap grew by %.1f MB%n",
              Profiler.count(snapshot.render("collapsed"), line -> line.contains(".borrow;")),
              Files.readAllLines(file).size(),
              (usedHeap() - heapBefore) / 1e6);
        }
        Files.delete(file);
        (round == 0 ? first : later).add(ours, dumpToFile(file));
        start = System.nanoTime();
      }
    }
    Files.delete(file.getParent());
    first.print("Thread.dump_to_file");
    later.print("Thread.dump_to_file");
  }

  /** What {@code jcmd Thread.dump_to_file} runs, without jcmd's start. Returns milliseconds. */
  private static double dumpToFile(Path file) throws Exception {
    Class<?> format = Class.forName(HotSpotDiagnosticMXBean.class.getName() + "$ThreadDumpFormat");
    HotSpotDiagnosticMXBean bean =
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
    long start = System.nanoTime();
    HotSpotDiagnosticMXBean.class
        .getMethod("dumpThreads", String.class, format)
        .invoke(bean, file.toString(), format.getField("TEXT_PLAIN").get(null));
    double millis = (System.nanoTime() - start) / 1e6;
    Files.delete(file);
    return millis;
  }

  /**
   * The process is otherwise idle, so all its CPU time counts: the JIT's and the collector's too.
   */
  private static void measureWall(int seconds) throws Exception {
    long cpuBeforeOpen = ProcessHandle.current().info().totalCpuDuration().orElseThrow().toMillis();
    try (Stackweave stackweave = Stackweave.open()) {
      double cpu = Meters.processMillis();
      long start = System.nanoTime();
      long id = stackweave.start(CaptureOptions.parse("event=wall duration=" + seconds + "s"));
      Thread.sleep(seconds * 500L);
      Map<Path, Double> ours = Meters.threadMicros("stackweave-");
      Map<Path, Double> jit = Meters.threadMicros("C");
      Thread.sleep(seconds * 400L);
      double percentPerMicro = 100 / (seconds * 400_000.0);
      double sampling = Meters.threadMicrosSince("stackweave-", ours) * percentPerMicro;
      double compiling = Meters.threadMicrosSince("C", jit) * percentPerMicro;
      String stacks = stackweave.await(id).render("collapsed");
      double profiling = (Meters.processMillis() - cpu) * 1e8 / (System.nanoTime() - start);
      double opening = (cpu - cpuBeforeOpen) / 10 / seconds;
      System.out.printf(
          Locale.ROOT,
          "  A wall profile of %d s: %.1f%% of a core in all; it puts %.0f threads under their"
              + " stack%n  Late in it, Stackweave's threads use %.1f%% and the JIT %.1f%%%n",
          seconds,
          profiling,
          Profiler.count(stacks, line -> line.contains(".borrow;")) * 0.05 / seconds,
          sampling,
          compiling);
      System.out.printf(
          Locale.ROOT,
          "  Stackweave.open() took %.0f ms before it, which adds %.1f%% and makes %.2f%%%n",
          cpu - cpuBeforeOpen,
          opening,
          profiling + opening);
    }
  }

  /** Loading the agent counts too. */
  private static void measureCommand(int seconds, String launcher) throws Exception {
    ProcessHandle self = ProcessHandle.current();
    ProcessBuilder command =
        new ProcessBuilder(launcher, "profile", "" + self.pid())
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .redirectError(ProcessBuilder.Redirect.DISCARD);
    command.command().addAll(List.of("-e", "wall", "-d", seconds + "s"));
    double children = SteadyHost.childrenMillis();
    Duration before = self.info().totalCpuDuration().orElseThrow();
    if (command.start().waitFor() != 0) {
      throw new IllegalStateException(command.command() + " failed");
    }
    System.out.printf(
        Locale.ROOT,
        "  The same by the command: %.1f%% of a core in this JVM, and %.1f%% in the command's%n",
        self.info().totalCpuDuration().orElseThrow().minus(before).toMillis() / 10.0 / seconds,
        (SteadyHost.childrenMillis() - children) / 10 / seconds);
  }

  private static long usedHeap() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }
}
