package io.stackweave.benchmarks;

import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.Shop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;

/**
 * The share of its throughput that the shop keeps during a diagnosis, against the seconds before
 * and after it. Usage: LAUNCHER ROUNDS.
 */
public final class DiagnosisBenchmark {
  private static final Duration WARM_UP = Duration.ofSeconds(25);
  private static final Duration CONTROL = Duration.ofSeconds(4);

  private DiagnosisBenchmark() {}

  public static void main(String[] arguments) throws IOException {
    int rounds = Integer.parseInt(arguments[1]);
    Jdk jdk = Jdk.valueOf("JDK" + Runtime.version().feature());
    Path folder =
        Files.createTempDirectory(Path.of("benchmarks/target"), "diagnosis").toAbsolutePath();
    // Each request waits for the warehouse. The less it does, the less of the machine is left.
    for (int millis : new int[] {20, 0}) {
      try (Shop shop = Shop.on(jdk, Shop.Packaging.FAT_JAR).start(folder);
          Shop.Load unused =
              shop.load(4, "/order", "/catalog?items=200", "/stock?millis=" + millis)) {
        pause(WARM_UP);
        double[] kept = new double[rounds];
        double before = rate(shop, () -> pause(CONTROL));
        for (int round = 0; round < rounds; round++) {
          double during = rate(shop, Command.of(arguments[0], "diagnose", shop.pid())::run);
          double after = rate(shop, () -> pause(CONTROL));
          kept[round] = 2 * during / (before + after);
          before = after;
        }
        Arrays.sort(kept);
        System.out.printf(
            " %,.0f orders a second: %.3f kept (%.3f to %.3f)%n",
            before, kept[rounds / 2], kept[0], kept[rounds - 1]);
      }
    }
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
