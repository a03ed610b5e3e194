package io.stackweave.benchmarks.peers;

import com.sun.jna.NativeLibrary;
import io.stackweave.Settings;
import io.stackweave.internal.probe.Probe;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** What a tool costs, as the kernel and the preloaded handler timer see it. */
final class Meters {
  /** Apart, because so large an array makes G1 mark the whole heap, which a meter would count. */
  private static final class Handlers {
    static final int[] DURATIONS = new int[1 << 18];
  }

  private Meters() {}

  /** The microseconds that each signal handler has taken since the last call. */
  static double[] takeHandlerMicros() {
    int[] durations = Handlers.DURATIONS;
    int count =
        NativeLibrary.getProcess()
            .getFunction("takeDurations")
            .invokeInt(new Object[] {durations, durations.length});
    return Arrays.stream(durations, 0, count).mapToDouble(nanos -> nanos / 1e3).toArray();
  }

  /** The CPU microseconds of each live thread whose name starts so. */
  static Map<Path, Double> threadMicros(String prefix) throws IOException {
    return threadMicros("self", prefix);
  }

  static Map<Path, Double> threadMicros(String pid, String prefix) throws IOException {
    Map<Path, Double> micros = new HashMap<>();
    try (Stream<Path> tasks = Files.list(Path.of("/proc", pid, "task"))) {
      for (Path task : tasks.toList()) {
        try {
          if (Files.readString(task.resolve("comm")).startsWith(prefix)) {
            micros.put(
                task,
                Long.parseLong(Files.readString(task.resolve("schedstat")).split(" ", -1)[0])
                    / 1e3);
          }
        } catch (IOException ended) {
          micros.remove(task);
        }
      }
    }
    return micros;
  }

  static double threadMicrosSince(String prefix, Map<Path, Double> before) throws IOException {
    return threadMicros(prefix).entrySet().stream()
        .mapToDouble(thread -> thread.getValue() - before.getOrDefault(thread.getKey(), 0.0))
        .sum();
  }

  static double ownMicros() {
    return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() / 1e3;
  }

  static double processMillis() {
    return Probe.load(Settings.empty()).calls().processCpuTime() / 1e6;
  }

  static double residentMegabytes() throws IOException {
    return Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ", -1)[1]) / 256.0;
  }
}
