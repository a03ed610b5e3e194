package io.stackweave.benchmarks.soak;

import io.stackweave.testing.Child;
import io.stackweave.testing.Jdk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/** One soaked JVM, seen from outside, where a hang or a crash cannot hide. */
final class Watched {
  private static final Pattern SAMPLES = Pattern.compile("samples (\\d+)\n");
  private static final Pattern RESIDENT = Pattern.compile("(?:RssAnon|RssFile):\\s+(\\d+) kB");
  private static final long HANG_NANOS = TimeUnit.SECONDS.toNanos(120);
  private static final long ALLOWED_GROWTH_MB = 24;

  /** Before this, the JIT and the caches are still growing, and nothing can be said of a leak. */
  private static final Duration SHORTEST_FOR_GROWTH = Duration.ofMinutes(3);

  private final String name;
  private final Jdk jdk;
  private final String collector;
  private final List<Long> residentMb = new ArrayList<>();
  private final List<String> ending = new ArrayList<>();
  private long samples;
  private String failure = "";

  Watched(Jdk jdk, String collector) {
    this.jdk = jdk;
    this.collector = collector;
    name = "JDK " + jdk.feature() + " " + collector;
  }

  long samples() {
    return samples;
  }

  /** Returns whether it passed. */
  boolean soak(Duration duration) throws InterruptedException {
    List<String> flags =
        List.of("-XX:+Use" + collector + "GC", "-Xms256m", "-Xmx256m", "-XX:+AlwaysPreTouch");
    try (Child child = jdk.main(flags, SoakedJvm.class, duration.toSeconds()).start()) {
      failure = watch(child, duration);
      if (failure.isEmpty()) {
        failure = growth(duration);
      }
      child.out().lines().filter(line -> !line.startsWith("samples ")).forEach(ending::add);
      child.err().lines().forEach(ending::add);
      ending.add(samples + " samples: " + (failure.isEmpty() ? "passed" : "FAILED: " + failure));
      ending.forEach(this::say);
      return failure.isEmpty();
    }
  }

  /** The end of a log is what gets read, and the other JVMs have written much since. */
  void repeatFailure() {
    if (!failure.isEmpty()) {
      ending.forEach(this::say);
    }
  }

  private String watch(Child child, Duration duration) throws InterruptedException {
    long start = System.nanoTime();
    long progressAt = start;
    long reportEvery = Math.max(5, duration.toSeconds() / 20);
    for (long second = 1; ; second++) {
      boolean ended = child.process().waitFor(1, TimeUnit.SECONDS);
      long before = samples;
      SAMPLES.matcher(child.out()).results().forEach(at -> samples = Long.parseLong(at.group(1)));
      if (ended) {
        int code = child.process().exitValue();
        return code == 0 ? "" : "it ended with " + code;
      }
      long now = System.nanoTime();
      progressAt = samples == before ? progressAt : now;
      if (now - progressAt > HANG_NANOS) {
        return "it hangs";
      }
      long resident = residentMb(child.process().pid());
      if (resident > 0) {
        residentMb.add(resident);
      }
      if (second % reportEvery == 0) {
        say(
            "%5d s %,12d samples %5d MB resident"
                .formatted(TimeUnit.NANOSECONDS.toSeconds(now - start), samples, resident));
      }
    }
  }

  /** The first half is for warming up. A leak lifts the median from one quarter to the next. */
  private String growth(Duration duration) {
    if (duration.compareTo(SHORTEST_FOR_GROWTH) < 0) {
      say("too short to judge the growth of memory");
      return "";
    }
    long third = median(2);
    long fourth = median(3);
    say(
        "median resident memory by quarter: %d, %d, %d, %d MB"
            .formatted(median(0), median(1), third, fourth));
    return fourth - third > ALLOWED_GROWTH_MB ? "resident memory grows" : "";
  }

  private long median(int quarter) {
    int size = residentMb.size();
    List<Long> sorted =
        residentMb.subList(size * quarter / 4, size * (quarter + 1) / 4).stream().sorted().toList();
    return sorted.get(sorted.size() / 2);
  }

  /** Without shared memory: that is ZGC's heap, whose size is fixed, and which is mapped thrice. */
  private static long residentMb(long pid) {
    try {
      return RESIDENT
              .matcher(Files.readString(Path.of("/proc/" + pid + "/status")))
              .results()
              .mapToLong(found -> Long.parseLong(found.group(1)))
              .sum()
          / 1024;
    } catch (IOException ended) {
      return 0;
    }
  }

  private void say(String line) {
    System.out.printf("%-10s %s%n", name, line);
  }
}
