package io.stackweave.benchmarks.peers;

import io.stackweave.Settings;
import io.stackweave.Stackweave;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What history on disk adds to continuous mode at the defaults, from cold. The arguments are a
 * workload and a number of seconds.
 */
public final class HistoryCost {
  /** As much of the thread's name as the kernel keeps. */
  private static final String THREAD = "stackweave-hist";

  private static final String ITS_CODE =
      "io\\.stackweave\\.internal\\.(store\\.history|output\\.otf2)|java\\.util\\.zip\\.(ZipOut|Defl)";

  private HistoryCost() {}

  @SuppressWarnings("try") // The workload only has to run.
  public static void main(String[] arguments) throws Exception {
    Path folder = Files.createTempDirectory("history");
    long seconds = Long.parseLong(arguments[1]);
    OwnCompilations compilations = new OwnCompilations(ITS_CODE);
    double threadMicros;
    try (AutoCloseable workload = Workloads.inBackground(Workloads.named(arguments[0]));
        Stackweave stackweave =
            Stackweave.open(Settings.empty().with("continuous.history-dir", folder.toString()))) {
      // One more second lets the last period reach the disk.
      Thread.sleep((seconds + 1) * 1_000);
      threadMicros = Meters.threadMicrosSince(THREAD, Map.of());
      System.out.println("  " + stackweave.status().replaceFirst("(?s).*(History.*)", "$1"));
    }
    double jitMicros = compilations.stopMicros();
    try (Stream<Path> walk = Files.walk(folder)) {
      List<File> files = walk.sorted(Comparator.reverseOrder()).map(Path::toFile).toList();
      System.out.printf(
          Locale.ROOT,
          "  %s: %.2f%% of a core (its thread %.0f ms, the JIT %.0f ms, in %d s); the largest"
              + " period takes %d KB%n",
          arguments[0],
          (threadMicros + jitMicros) / seconds / 1e4,
          threadMicros / 1e3,
          jitMicros / 1e3,
          seconds,
          files.stream().filter(File::isFile).mapToLong(File::length).max().orElse(0) >> 10);
      files.forEach(File::delete);
    }
  }
}
