package io.stackweave.benchmarks.peers;

import io.stackweave.testing.Jdk;
import io.stackweave.testing.Shop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * What continuous profiling costs the shop, from its start. Each tool has a shop of its own and
 * samples every 20 ms. All shops run side by side, and get the same requests. The argument is the
 * number of minutes.
 */
public final class ContinuousCost {
  private static final int VISITS_PER_SECOND = 15;

  private ContinuousCost() {}

  private enum Tool {
    NONE("", ""),
    STACKWEAVE("stackweave-", OwnCompilations.STACKWEAVE),
    ASYNC_PROFILER("Async-profiler", ""),
    FLIGHT_RECORDER("JFR", "jdk\\.jfr\\.");

    final String threads;
    final String classes;

    Tool(String threads, String classes) {
      this.threads = threads;
      this.classes = classes;
    }

    /** Each keeps its samples on disk. */
    Shop.Builder addTo(Shop.Builder shop, Path folder) throws IOException {
      return switch (this) {
        case NONE -> shop;
        case STACKWEAVE -> shop.withAgent("start-delay=0s,continuous.history-dir=" + folder);
        case ASYNC_PROFILER ->
            shop.withFlags(
                "-agentpath:%s=start,quiet,event=cpu,interval=20ms,cstack=vmx,loop=10s,file=%s/%%t.jfr"
                    .formatted(Profiler.asyncProfilersLibrary(), folder));
        case FLIGHT_RECORDER ->
            shop.withFlags(
                "-XX:StartFlightRecording=settings=profile,jdk.ExecutionSample#period=20ms");
      };
    }
  }

  private static final class Run {
    final Tool tool;
    final Path folder;
    final Shop shop;

    /** The last reading of each, since some end. */
    final Map<Path, Double> threadMicros = new HashMap<>();

    Run(Tool tool, Path folder) throws IOException {
      this.tool = tool;
      this.folder = folder;
      Shop.Builder builder =
          Shop.on(Jdk.valueOf("JDK" + Runtime.version().feature()), Shop.Packaging.CLASS_PATH)
              .withVariable("LD_PRELOAD", SteadyHost.TIMER.toAbsolutePath())
              .withVariable("HANDLER_NANOS_FILE", folder.resolve("handler-nanos"))
              .withFlags(OwnCompilations.flagToRecordIn(folder.resolve("jit.jfr")));
      shop = tool.addTo(builder, folder).start(folder);
    }

    void readThreads() throws IOException {
      if (tool != Tool.NONE) {
        threadMicros.putAll(Meters.threadMicros("" + shop.pid(), tool.threads));
      }
    }

    double processSeconds() {
      return shop.child().process().info().totalCpuDuration().orElseThrow().toMillis() / 1e3;
    }

    /** Ends the shop. */
    void report(double processSeconds, long seconds) throws IOException {
      shop.child().process().destroy();
      shop.child().awaitExit();
      double threads = threadMicros.values().stream().mapToDouble(micros -> micros / 1e6).sum();
      double handlers = Long.parseLong(Files.readString(folder.resolve("handler-nanos"))) / 1e9;
      double jit =
          tool.classes.isEmpty()
              ? 0
              : OwnCompilations.microsIn(folder.resolve("jit.jfr"), tool.classes) / 1e6;
      System.out.printf(
          Locale.ROOT,
          "  %s: %.2f s, or %.2f%% of a core (threads %.2f, handlers %.2f, JIT %.2f); the whole"
              + " process %.1f s%n",
          tool.name().toLowerCase(Locale.ROOT).replace('_', ' '),
          threads + handlers + jit,
          100 * (threads + handlers + jit) / seconds,
          threads,
          handlers,
          jit,
          processSeconds);
    }
  }

  public static void main(String[] arguments) throws Exception {
    long seconds = Duration.ofMinutes(Long.parseLong(arguments[0])).toSeconds();
    Path folder = Files.createTempDirectory(Path.of("benchmarks/target"), "continuous");
    List<Run> runs = new ArrayList<>();
    try {
      for (Tool tool : Tool.values()) {
        runs.add(new Run(tool, Files.createDirectory(folder.resolve("" + tool).toAbsolutePath())));
      }
      visit(runs, seconds);
      double[] process = runs.stream().mapToDouble(Run::processSeconds).toArray();
      for (int i = 0; i < process.length; i++) {
        runs.get(i).report(process[i], seconds);
      }
    } finally {
      runs.forEach(run -> run.shop.close());
    }
  }

  private static void visit(List<Run> runs, long seconds) throws IOException {
    long start = System.nanoTime();
    for (long visit = 1; visit <= seconds * VISITS_PER_SECOND; visit++) {
      for (Run run : runs) {
        HostedShop.VISIT.forEach(run.shop::get);
        if (visit % VISITS_PER_SECOND == 0) {
          run.readThreads();
        }
      }
      LockSupport.parkNanos(
          start + TimeUnit.SECONDS.toNanos(visit) / VISITS_PER_SECOND - System.nanoTime());
    }
  }
}
