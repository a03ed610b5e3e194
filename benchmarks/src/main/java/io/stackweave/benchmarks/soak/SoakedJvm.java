package io.stackweave.benchmarks.soak;

import io.stackweave.CaptureOptions;
import io.stackweave.Event;
import io.stackweave.Settings;
import io.stackweave.Stackweave;
import io.stackweave.internal.bridge.Diagnostics;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Samples itself among the hazards, and prints its count of samples after each round. */
final class SoakedJvm {
  private static final Duration ROUND = Duration.ofSeconds(2);
  private static final long STUCK_NANOS = TimeUnit.SECONDS.toNanos(120);

  private SoakedJvm() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, thrown) -> {
          thrown.printStackTrace();
          Runtime.getRuntime().halt(1);
        });
    long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(Long.parseLong(arguments[0]));
    Hazards hazards = new Hazards();
    try (Stackweave stackweave = Stackweave.open(Settings.fromEnvironment())) {
      hazards.start();
      RandomEvents events = new RandomEvents(stackweave);
      Map<String, Long> seen = new HashMap<>();
      Map<String, Long> seenAt = new HashMap<>();
      do {
        round(stackweave, events);
        long now = System.nanoTime();
        hazards
            .rounds()
            .forEach(
                (name, count) -> {
                  if (!Long.valueOf(count.get()).equals(seen.put(name, count.get()))) {
                    seenAt.put(name, now);
                  }
                  require(now - seenAt.getOrDefault(name, now) < STUCK_NANOS, name + " hangs");
                });
        System.out.println("samples " + Diagnostics.of(stackweave).statistics().samplesTaken());
      } while (System.nanoTime() - end < 0);
      hazards.rounds().forEach((name, count) -> require(count.get() > 0, name + " never ran"));
      Diagnostics.Statistics totals = Diagnostics.of(stackweave).statistics();
      System.out.printf(
          "done: rounds %s, captures with samples %s, %d classes unloaded, lost intervals %s, gaps"
              + " %s%n",
          hazards.rounds(),
          events.withSamples(),
          Hazards.unloadedClasses(),
          totals.lostByReason(),
          totals.incompleteByReason());
    }
  }

  /** The probe is let go between rounds, so that starting and stopping are soaked too. */
  private static void round(Stackweave stackweave, RandomEvents events)
      throws InterruptedException {
    long cpu = stackweave.start(dense(Event.CPU));
    long wall = stackweave.start(dense(Event.WALL));
    for (int i = 0; i < 3; i++) {
      events.runFor(ROUND.dividedBy(4));
      require(
          stackweave.snapshot("").render("text").contains("\"overflow\""),
          "a snapshot missed a thread");
    }
    events.stopAll();
    require(stackweave.stop(cpu).count() > 0, "a CPU profile is empty");
    require(stackweave.stop(wall).toBytes("pprof").length > 0, "a wall profile is empty");
    String status = stackweave.status();
    require(status.startsWith("Ready: Java and") && !status.contains("failed"), status);
  }

  /** It runs until it is stopped. One that had ended might be evicted by the events' captures. */
  private static CaptureOptions dense(Event event) {
    return CaptureOptions.of(event)
        .withDuration(Duration.ofHours(1))
        .withInterval(Duration.ofMillis(1));
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalStateException(otherwise);
    }
  }
}
