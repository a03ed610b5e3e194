package shop;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

/** The shop's own account of each method's work since the start, which a profile must match. */
final class Truth {
  static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  private static final Map<String, Map<String, LongAdder>> TOTALS = new ConcurrentHashMap<>();

  private Truth() {}

  /** Counts a call, with its time, its CPU time and what it allocates on the heap. */
  static <T> T measure(String method, Callable<T> call) throws Exception {
    long start = System.nanoTime();
    long cpu = THREADS.getCurrentThreadCpuTime();
    long allocated = THREADS.getCurrentThreadAllocatedBytes();
    try {
      return call.call();
    } finally {
      add(method, "allocatedBytes", THREADS.getCurrentThreadAllocatedBytes() - allocated);
      add(method, "cpuNanos", THREADS.getCurrentThreadCpuTime() - cpu);
      add(method, "nanos", System.nanoTime() - start);
      add(method, "calls", 1);
    }
  }

  static void add(String method, String quantity, long amount) {
    TOTALS
        .computeIfAbsent(method, name -> new ConcurrentHashMap<>())
        .computeIfAbsent(quantity, name -> new LongAdder())
        .add(amount);
  }

  static Map<String, Map<String, LongAdder>> totals() {
    return new TreeMap<>(TOTALS);
  }
}
