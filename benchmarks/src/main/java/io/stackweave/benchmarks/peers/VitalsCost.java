package io.stackweave.benchmarks.peers;

import io.stackweave.Settings;
import io.stackweave.internal.process.LiveProcess;
import io.stackweave.internal.vitals.VitalSigns;
import io.stackweave.internal.vitals.VitalsLog;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * What vital signs cost, from cold, in a JVM with 200 threads that collects all the time. A thread
 * of its own does what the walker does for them, so waking up counts too. The argument is seconds.
 */
public final class VitalsCost {
  private static final int THREADS = 200;

  /** How long the walker sleeps when little happens. */
  private static final long TURN = TimeUnit.MILLISECONDS.toNanos(480);

  /** A profile reads its counters more often at first. */
  private static final long FIRST = TimeUnit.SECONDS.toNanos(10);

  private static volatile Object sink = "";

  private VitalsCost() {}

  public static void main(String[] arguments) {
    for (int i = 0; i <= THREADS; i++) {
      Thread thread = new Thread(i == 0 ? VitalsCost::allocate : VitalsCost::sleep);
      thread.setDaemon(true);
      thread.start();
    }
    LiveProcess process = LiveProcess.open(Settings.empty(), 1 << 20);
    VitalSigns signs = VitalSigns.ofProcess(process.tables(), process.limits());
    ThreadMXBean clock = ManagementFactory.getThreadMXBean();
    long nanos = TimeUnit.SECONDS.toNanos(Long.parseLong(arguments[0]));
    for (VitalsLog.Use use : List.of(VitalsLog.Use.PROFILE, VitalsLog.Use.PERIOD)) {
      long before = clock.getCurrentThreadCpuTime();
      VitalsLog log = signs.open(use);
      long opened = clock.getCurrentThreadCpuTime();
      watch(signs, FIRST);
      long settled = clock.getCurrentThreadCpuTime();
      watch(signs, nanos);
      long ran = clock.getCurrentThreadCpuTime();
      signs.close(log);
      System.out.printf(
          Locale.ROOT,
          "  %s: %.3f%% of a core for 10 s and then %.3f%%; %.1f ms to begin and %.1f ms to end%n",
          use.toString().toLowerCase(Locale.ROOT),
          100.0 * (settled - opened) / FIRST,
          100.0 * (ran - settled) / nanos,
          (opened - before) / 1e6,
          (clock.getCurrentThreadCpuTime() - ran) / 1e6);
    }
  }

  private static void watch(VitalSigns signs, long nanos) {
    for (long end = System.nanoTime() + nanos; System.nanoTime() - end < 0; ) {
      LockSupport.parkNanos(Math.min(TURN, signs.tick()));
    }
  }

  private static void allocate() {
    while (sink != null) {
      sink = new byte[100_000];
      LockSupport.parkNanos(200_000);
    }
  }

  private static void sleep() {
    while (true) {
      LockSupport.park();
    }
  }
}
