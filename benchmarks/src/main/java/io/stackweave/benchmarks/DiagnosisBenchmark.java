package io.stackweave.benchmarks;

import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.Shop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Locale;

/**
 * The share of its throughput that the shop keeps during a diagnosis, against the seconds before
 * and after it. Usage: LAUNCHER ROUNDS.
 */
public final class DiagnosisBenchmark {
  private static final Duration WARM_UP = Duration.ofSeconds(25);
  private static final Duration CONTROL = Duration.ofSeconds(4);

  private DiagnosisBenchmark() {}

  /** Each request waits for the warehouse. The less it does, the less of the machine is left. */
  private enum Setting {
    CORES_TO_SPARE(20),
    ALL_CORES_TAKEN(0),
    /** The shop and its clients fill one core, and the command has another. It must come last. */
    OWN_CORE_TAKEN(0);

    final int waitMillis;

    Setting(int waitMillis) {
      this.waitMillis = waitMillis;
    }
  }

  public static void main(String[] arguments) throws IOException {
    Jdk jdk = Jdk.valueOf("JDK" + Runtime.version().feature());
    Path folder =
        Files.createTempDirectory(Path.of("benchmarks/target"), "diagnosis").toAbsolutePath();
    for (Setting setting : Setting.values()) {
      try (Shop shop = Shop.on(jdk, Shop.Packaging.FAT_JAR).start(folder);
          Shop.Load unused =
              shop.load(4, "/order", "/catalog?items=200", "/stock?millis=" + setting.waitMillis)) {
        pause(WARM_UP);
        Command diagnose = Command.of(arguments[0], "diagnose", shop.pid());
        if (setting == Setting.OWN_CORE_TAKEN) {
          for (long pid : new long[] {shop.pid(), ProcessHandle.current().pid()}) {
            Command.of("taskset", "--all-tasks", "--cpu-list", "--pid", 0, pid).run();
          }
          diagnose = Command.of("taskset", "--cpu-list", 1, arguments[0], "diagnose", shop.pid());
        }
        measure(setting, shop, diagnose, Integer.parseInt(arguments[1]));
      }
    }
  }

  private static void measure(Setting setting, Shop shop, Command diagnose, int rounds) {
    double[] kept = new double[rounds];
    double before = rate(shop, () -> pause(CONTROL));
    for (int round = 0; round < rounds; round++) {
      double during = rate(shop, diagnose::run);
      double after = rate(shop, () -> pause(CONTROL));
      kept[round] = 2 * during / (before + after);
      before = after;
    }
    Arrays.sort(kept);
    System.out.printf(
        " %s, %,.0f orders a second: %.3f kept (%.3f to %.3f)%n",
        setting.name().toLowerCase(Locale.ROOT).replace('_', ' '),
        before,
        kept[rounds / 2],
        kept[0],
        kept[rounds - 1]);
  }

  private static double rate(Shop shop, Runnable meanwhile) {
    long orders = shop.truth("Orders.place", "calls");
    long start = System.nanoTime();
    meanwhile.run();
    return (shop.truth("Orders.place", "calls") - orders) * 1e9 / (System.nanoTime() - start);
  }

  private static void pause(Duration duration) {
    try {
      Thread.sleep(duration.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
