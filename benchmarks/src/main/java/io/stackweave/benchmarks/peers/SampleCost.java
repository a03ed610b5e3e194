package io.stackweave.benchmarks.peers;

import io.stackweave.Stackweave;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import jdk.jfr.consumer.RecordingFile;

/**
 * The cost of one CPU sample, once warm. The arguments are the workload and the seconds of warm-up.
 */
public final class SampleCost {
  private static final int ROUNDS = Integer.getInteger("rounds", 7);
  private static final long ROUND_MILLIS = 4_000;

  private SampleCost() {}

  private record Cost(int samples, double handlerMicros, double wholeMicros) {}

  @SuppressWarnings("try") // The workload only has to run.
  public static void main(String[] arguments) throws Exception {
    try (Stackweave stackweave = Stackweave.open();
        AutoCloseable workload = Workloads.inBackground(Workloads.named(arguments[0]))) {
      Profiler ours = Profiler.of(stackweave);
      Profiler peer = Profiler.asyncProfiler();
      OwnCompilations warming = new OwnCompilations();
      for (int i = 0; i < Long.parseLong(arguments[1]) * 1_000 / ROUND_MILLIS; i++) {
        measure(ours, "stackweave-", 1);
      }
      System.out.printf(
          Locale.ROOT,
          "  The JIT's time on Stackweave during the warm-up: %.0f ms%n",
          warming.stopMicros() / 1e3);
      measure(peer, "Async-profiler", 1);
      Ratios handler = new Ratios("Time in the handler, median", "us");
      Ratios whole = new Ratios("Whole CPU per sample", "us");
      OwnCompilations warm = new OwnCompilations();
      int samples = 0;
      for (int round = 0; round < ROUNDS; round++) {
        Cost our = measure(ours, "stackweave-", 10);
        Cost their = measure(peer, "Async-profiler", 10);
        samples += our.samples();
        handler.add(our.handlerMicros(), their.handlerMicros());
        whole.add(our.wholeMicros(), their.wholeMicros());
      }
      handler.print("async-profiler");
      whole.print("async-profiler");
      double compiling = warm.stopMicros();
      System.out.printf(
          Locale.ROOT,
          "  The JIT's time on Stackweave in those rounds: %.0f ms, or %.1f us per sample%n",
          compiling / 1e3,
          compiling / samples);
      measureFlightRecorder();
    }
    // The service's threads would run on.
    System.exit(0);
  }

  /**
   * The whole is the handler, the tool's threads, and this thread as it starts the tool, stops it
   * and gets its text.
   */
  private static Cost measure(Profiler profiler, String threads, int interval) throws Exception {
    Meters.takeHandlerMicros();
    Map<Path, Double> before = Meters.threadMicros(threads);
    double ownBefore = Meters.ownMicros();
    Callable<String> running = profiler.start("cpu", interval);
    Thread.sleep(ROUND_MILLIS);
    running.call();
    double own = Meters.ownMicros() - ownBefore;
    double inThreads = Meters.threadMicrosSince(threads, before);
    double[] handlers = Meters.takeHandlerMicros();
    double median = Ratios.median(handlers);
    // A handler that lost its core is counted at twenty times the median, for either tool.
    double inHandlers = Arrays.stream(handlers).map(micros -> Math.min(micros, 20 * median)).sum();
    if (Boolean.getBoolean("verbose")) {
      System.out.printf(
          Locale.ROOT,
          "    %s: %d samples; handlers %.0f us, threads %.0f us, caller %.0f us%n",
          threads,
          handlers.length,
          inHandlers,
          inThreads,
          own);
    }
    return new Cost(handlers.length, median, (inHandlers + inThreads + own) / handlers.length);
  }

  private static void measureFlightRecorder() throws Exception {
    Path file = Files.createTempFile("benchmark", ".jfr");
    try (jdk.jfr.Recording recording = new jdk.jfr.Recording()) {
      recording.enable("jdk.ExecutionSample").withPeriod(Duration.ofMillis(10));
      recording.start();
      Map<Path, Double> before = Meters.threadMicros("JFR");
      Thread.sleep(ROUND_MILLIS);
      double micros = Meters.threadMicrosSince("JFR", before);
      recording.dump(file);
      System.out.printf(
          Locale.ROOT,
          "  JFR's own threads, for Java frames only: %.1f us per sample%n",
          micros / RecordingFile.readAllEvents(file).size());
    } finally {
      Files.delete(file);
    }
  }
}
