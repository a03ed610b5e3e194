package io.stackweave.benchmarks.peers;

import io.stackweave.Capture;
import io.stackweave.CaptureOptions;
import io.stackweave.Stackweave;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.output.RecordedCapture;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * With "idle", a wall profile of 2,000 mostly idle threads. With "busy", the totals of 200 busy
 * ones, from cold.
 */
public final class ManyThreads {
  private ManyThreads() {}

  public static void main(String[] arguments) throws Exception {
    try (Stackweave stackweave = Stackweave.open()) {
      if (arguments[0].equals("idle")) {
        compareIdle(Profiler.of(stackweave), Profiler.asyncProfiler());
      } else {
        checkBusy(stackweave);
      }
    }
  }

  private static void compareIdle(Profiler ours, Profiler peer) throws Exception {
    List<Thread> threads = Workloads.parked(2_000);
    measureWall(ours, threads);
    measureWall(ours, threads);
    measureWall(peer, threads);
    Ratios cpu = new Ratios("CPU of the process in a 5 s wall profile", "ms");
    for (int round = 0; round < 11; round++) {
      cpu.add(measureWall(ours, threads), measureWall(peer, threads));
    }
    cpu.print("async-profiler");
  }

  /** A hundred threads wake each second. */
  private static double measureWall(Profiler profiler, List<Thread> threads) throws Exception {
    double before = Meters.processMillis();
    Callable<String> running = profiler.start("wall", 50);
    for (int i = 0; i < 500; i++) {
      LockSupport.unpark(threads.get(i));
      Thread.sleep(10);
    }
    running.call();
    return Meters.processMillis() - before;
  }

  private static void checkBusy(Stackweave stackweave) throws Exception {
    List<AutoCloseable> threads = new ArrayList<>();
    CountDownLatch gate = new CountDownLatch(1);
    // Beside them the walker has a hundredth of a core, and a caller waits for it for only a
    // minute.
    long restAt = System.nanoTime() + TimeUnit.SECONDS.toNanos(60);
    Workloads.Step deep = Workloads.named("deep");
    for (int i = 0; i < 200; i++) {
      threads.add(
          Workloads.inBackground(
              () -> {
                gate.await();
                if (System.nanoTime() - restAt > 0) {
                  Thread.sleep(60_000);
                }
                deep.run();
              }));
    }
    long id = stackweave.start(CaptureOptions.parse("duration=5m"));
    gate.countDown();
    Thread.sleep(10_000);
    long stopped = System.nanoTime();
    Capture capture = stackweave.stop(id);
    double readySeconds = (System.nanoTime() - stopped) / 1e9;
    Recording recording = RecordedCapture.recordingOf(capture);
    System.out.printf(
        Locale.ROOT,
        "  %d threads: samples cover %.1f%% of the process's CPU time; %d intervals lost; gaps"
            + " %s; ready %.0f s after the stop%n",
        threads.size(),
        100.0
            * capture.count()
            * capture.interval().toNanos()
            / recording.header().processCpuNanos(),
        capture.lost(),
        recording.gaps(),
        readySeconds);
  }
}
