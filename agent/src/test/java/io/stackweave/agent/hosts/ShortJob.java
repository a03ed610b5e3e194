package io.stackweave.agent.hosts;

import java.lang.management.ManagementFactory;
import java.util.concurrent.locks.LockSupport;
import java.util.logging.LogManager;

/** Chooses its LogManager, uses 300 ms of CPU, and ends in the way that its argument names. */
public final class ShortJob {
  private static volatile long sink;

  private ShortJob() {}

  /** The application's LogManager. */
  public static final class Logs extends LogManager {}

  public static void main(String[] args) {
    System.setProperty("java.util.logging.manager", Logs.class.getName());
    System.out.println("logs: " + LogManager.getLogManager().getClass().getSimpleName());
    long end = cpuNanos() + 300_000_000;
    while (cpuNanos() < end) {
      crunch();
    }
    System.out.println("ready");
    if (args[0].equals("exit")) {
      System.exit(3);
    } else if (args[0].equals("signal")) {
      while (true) {
        LockSupport.park();
      }
    }
  }

  private static long cpuNanos() {
    return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
  }

  private static void crunch() {
    long value = sink;
    for (int i = 0; i < 200_000; i++) {
      value = value * 31 + i;
    }
    sink = value;
  }
}
