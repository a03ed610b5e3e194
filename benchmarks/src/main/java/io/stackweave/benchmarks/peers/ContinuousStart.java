package io.stackweave.benchmarks.peers;

import com.sun.management.ThreadMXBean;
import io.stackweave.Capture;
import io.stackweave.CaptureListener;
import io.stackweave.Settings;
import io.stackweave.Stackweave;
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CountDownLatch;

/**
 * What continuous mode allocates from its start until its first period is named, and any lines that
 * it then loads in the background are ready. Whether there are such lines depends on the debug
 * files that are installed, or that {@code STACKWEAVE_SYMBOLS_PATH} names.
 */
public final class ContinuousStart {
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
  private static final int LOOK_MILLIS = 20;

  private ContinuousStart() {}

  @SuppressWarnings("try") // The workload only has to run.
  public static void main(String[] arguments) throws Exception {
    Workloads.parked(100);
    Settings settings =
        Settings.fromEnvironment()
            .with("continuous.wall-interval", "200ms")
            .with("continuous.period", "3s");
    try (Stackweave stackweave = Stackweave.open(settings);
        AutoCloseable workload = Workloads.inBackground(Workloads.named("deep"))) {
      CountDownLatch periods = new CountDownLatch(2);
      stackweave.addListener(
          new CaptureListener() {
            @Override
            public void periodEnded(Capture period) {
              periods.countDown();
            }
          });
      Map<Thread, Long> bytes = new HashMap<>();
      stackweave.startContinuous();
      while (look(bytes) || periods.getCount() > 0) {
        Thread.sleep(LOOK_MILLIS);
      }
      Map<String, Long> kilobytes = new TreeMap<>();
      bytes.forEach((thread, used) -> kilobytes.merge(thread.getName(), used >> 10, Long::sum));
      System.out.printf(
          Locale.ROOT,
          "  Allocated by starting continuous mode: %.1f MB; in KB: %s%n",
          bytes.values().stream().mapToLong(Long::longValue).sum() / 1048576.0,
          kilobytes);
    }
  }

  /** Notes what each of Stackweave's threads has allocated. True while lines are being loaded. */
  private static boolean look(Map<Thread, Long> bytes) {
    Thread[] threads = new Thread[1_024];
    boolean loading = false;
    for (int i = Thread.enumerate(threads) - 1; i >= 0; i--) {
      Thread thread = threads[i];
      if (thread.getName().startsWith("stackweave-")) {
        bytes.merge(thread, THREADS.getThreadAllocatedBytes(thread.getId()), Math::max);
        loading |= thread.getName().equals("stackweave-lines");
      }
    }
    return loading;
  }
}
