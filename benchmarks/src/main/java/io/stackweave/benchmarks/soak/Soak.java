package io.stackweave.benchmarks.soak;

import io.stackweave.Settings;
import io.stackweave.testing.Jdk;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Soaks one JVM for each JDK and collector, and fails on a crash, a hang or growing memory. */
public final class Soak {
  private static final String USAGE =
      "Usage: scripts/soak [duration=20m] [jdks=17,21,25] [collectors=G1,Z] [parallel=6]"
          + " [min-samples=0]";
  private static final List<String> OPTIONS =
      List.of("duration", "jdks", "collectors", "parallel", "min-samples");
  private static final List<String> COLLECTORS =
      List.of("G1", "Z", "Serial", "Parallel", "Shenandoah");

  private Soak() {}

  public static void main(String[] arguments) throws InterruptedException, ExecutionException {
    try {
      System.exit(run(parse(arguments)) ? 0 : 1);
    } catch (IllegalArgumentException e) {
      System.err.println(e.getMessage() + "\n" + USAGE);
      System.exit(2);
    }
  }

  private static boolean run(Settings options) throws InterruptedException, ExecutionException {
    Duration duration = options.duration("duration", Duration.ofMinutes(20));
    long minSamples = options.count("min-samples", 0);
    List<Watched> jvms = new ArrayList<>();
    for (String jdk : list(options, "jdks", "17,21,25")) {
      for (String collector : list(options, "collectors", "G1,Z")) {
        jvms.add(new Watched(jdk(jdk), collector(collector)));
      }
    }
    ExecutorService pool =
        Executors.newFixedThreadPool((int) Math.max(1, options.count("parallel", jvms.size())));
    boolean passed = true;
    for (Future<Boolean> result :
        pool.invokeAll(
            jvms.stream().<Callable<Boolean>>map(jvm -> () -> jvm.soak(duration)).toList())) {
      passed &= result.get();
    }
    jvms.forEach(Watched::repeatFailure);
    long samples = jvms.stream().mapToLong(Watched::samples).sum();
    passed &= samples >= minSamples;
    System.out.printf(
        "%s: %,d samples in %d JVMs, %d s each%s%n",
        passed ? "Passed" : "FAILED",
        samples,
        jvms.size(),
        duration.toSeconds(),
        samples < minSamples ? "; wanted " + minSamples : "");
    return passed;
  }

  private static Settings parse(String[] arguments) {
    Map<String, String> given = new HashMap<>();
    for (String argument : arguments) {
      String[] parts = argument.replaceFirst("^--", "").split("=", 2);
      if (parts.length < 2 || !OPTIONS.contains(parts[0].toLowerCase(Locale.ROOT))) {
        throw new IllegalArgumentException("Unknown option \"" + argument + "\"");
      }
      given.put(parts[0], parts[1]);
    }
    return Settings.empty().with(given);
  }

  private static List<String> list(Settings options, String name, String fallback) {
    return List.of(options.text(name).orElse(fallback).split("[,\\s]+"));
  }

  private static Jdk jdk(String feature) {
    return Arrays.stream(Jdk.values())
        .filter(jdk -> feature.equals(String.valueOf(jdk.feature())))
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException("Unknown JDK \"" + feature + "\""));
  }

  private static String collector(String name) {
    return COLLECTORS.stream()
        .filter(known -> known.equalsIgnoreCase(name) || (known + "GC").equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "Unknown collector \"" + name + "\"; allowed: " + COLLECTORS));
  }
}
