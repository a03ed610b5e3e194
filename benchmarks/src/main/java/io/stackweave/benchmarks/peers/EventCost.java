package io.stackweave.benchmarks.peers;

import com.sun.jna.Native;
import com.sun.management.OperatingSystemMXBean;
import io.stackweave.CaptureOptions;
import io.stackweave.Stackweave;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.ReentrantLock;
import one.profiler.AsyncProfiler;

/**
 * How much an event slows a program that does little else, in alternating windows with and without
 * it. Each tool has a JVM of its own, since both patch the same import tables. Arguments: the tool,
 * the event and the number of rounds.
 */
public final class EventCost {
  private static final int WINDOW_MILLIS = 300;
  private static final int WARM_ROUNDS = 3;
  private static final int DEPTH = 40;
  private static final Map<String, String> PEERS_OPTIONS =
      Map.of(
          "alloc", "alloc=512k",
          "live", "alloc=512k,live",
          "lock", "lock=10ms",
          "native-alloc", "nativemem=512k,nofree",
          "native-live", "nativemem=512k,jfr",
          "cpu", "event=cpu,interval=10ms",
          "page-faults", "event=page-faults,interval=97",
          "context-switches", "event=context-switches,interval=23");

  private static final OperatingSystemMXBean SYSTEM =
      ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
  private static final LongAdder steps = new LongAdder();
  private static final ReentrantLock LOCK = new ReentrantLock();
  private static final Object MONITOR = new Object();
  private static volatile long sink;

  private record Window(double stepsPerSecond, double cpuMicrosPerStep) {}

  private EventCost() {}

  public static void main(String[] arguments) throws Exception {
    String event = arguments[1];
    Callable<AutoCloseable> profiler =
        arguments[0].equals("stackweave") ? ours(event) : peers(event);
    for (int i = 0; i < (event.equals("lock") ? 4 : 1); i++) {
      Runnable step =
          switch (event) {
            case "lock" -> EventCost::contend;
            case "native-alloc", "native-live" -> EventCost::takeBlocks;
            case "cpu" -> KernelWork.readingRandomBytes();
            case "page-faults" -> KernelWork.touchingPages();
            case "context-switches" -> KernelWork.askingAnEcho();
            default -> EventCost::fillMap;
          };
      Workloads.start("worker-" + i, () -> repeat(step));
    }
    String what = arguments[0] + " " + event;
    Ratios speed = new Ratios(what + ", speed", "steps/s");
    Ratios cpu = new Ratios(what + ", CPU of the process", "µs/step");
    Window before = window();
    for (int round = -WARM_ROUNDS; round < Integer.parseInt(arguments[2]); round++) {
      Window during;
      try (AutoCloseable unused = profiler.call()) {
        during = window();
      }
      Window after = window();
      if (round >= 0) {
        speed.add(during.stepsPerSecond, (before.stepsPerSecond + after.stepsPerSecond) / 2);
        cpu.add(during.cpuMicrosPerStep, (before.cpuMicrosPerStep + after.cpuMicrosPerStep) / 2);
      }
      before = after;
    }
    speed.print("unprofiled");
    cpu.print("unprofiled");
    System.exit(0);
  }

  private static Callable<AutoCloseable> ours(String event) {
    Stackweave stackweave = Stackweave.open();
    // The peer always shows the kernel's frames for these.
    CaptureOptions options = CaptureOptions.parse("duration=1h event=" + event);
    return () -> {
      long id =
          stackweave.start(options.withKernel(event.equals("cpu") || options.intervalEvents() > 0));
      return () -> sink = stackweave.stop(id).count();
    };
  }

  /** The peer follows frees only into a JFR file. */
  private static Callable<AutoCloseable> peers(String event) throws Exception {
    AsyncProfiler profiler = AsyncProfiler.getInstance();
    Path file = Files.createTempFile("event-cost", ".jfr");
    file.toFile().deleteOnExit();
    String options = String.valueOf(PEERS_OPTIONS.get(event));
    return () -> {
      profiler.execute("start," + options + (options.endsWith("jfr") ? ",file=" + file : ""));
      return profiler::stop;
    };
  }

  private static Window window() throws InterruptedException {
    long stepsBefore = steps.sum();
    long cpuBefore = SYSTEM.getProcessCpuTime();
    long start = System.nanoTime();
    Thread.sleep(WINDOW_MILLIS);
    double done = steps.sum() - stepsBefore;
    return new Window(
        done * 1e9 / (System.nanoTime() - start),
        (SYSTEM.getProcessCpuTime() - cpuBefore) / 1e3 / done);
  }

  private static void repeat(Runnable step) {
    while (true) {
      Workloads.descend(DEPTH, step);
      steps.increment();
    }
  }

  /** Small objects, and a buffer now and then. */
  private static void fillMap() {
    SplittableRandom random = new SplittableRandom(sink);
    Map<String, StringBuilder> map = new HashMap<>();
    for (int i = 0; i < 4_000; i++) {
      map.computeIfAbsent("key-" + random.nextInt(4_000), key -> new StringBuilder(key)).append(i);
    }
    sink = (long) map.size() + System.identityHashCode(new byte[32 << 10]);
  }

  private static void takeBlocks() {
    for (int i = 0; i < 1_000; i++) {
      Native.free(Native.malloc(16 + i));
    }
  }

  private static void contend() {
    synchronized (MONITOR) {
      spin(2_000);
    }
    LOCK.lock();
    try {
      spin(2_000);
    } finally {
      LOCK.unlock();
    }
    spin(2_000);
  }

  private static void spin(int rounds) {
    long value = sink;
    for (int i = 0; i < rounds; i++) {
      value = value * 31 + i;
    }
    sink = value;
  }
}
