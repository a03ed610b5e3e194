package io.stackweave.agent.waits;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.stackweave.agent.AgentJar;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.Oracles;
import io.stackweave.testing.Shop;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The real service's slow call, narrow pool and slow trace, against its own account of them. */
@Tag("matrix")
class ShopWaitsIT {
  private static final double INTERVAL_NANOS = 50e6;
  private static final String TRACE = "0af7651916cd43dd8448eb211c80319c";

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"JDK17, false", "JDK25, false", "JDK25, true"})
  void theRareSlowCallAndTheNarrowStageAreOnTop(Jdk jdk, boolean virtual) {
    try (Shop shop = shop(jdk, virtual).start(folder)) {
      shop.drive(4, 2, "/quote?every=1000000", "/ship");
      Path quotes =
          Cli.profile(
              shop.pid(), folder.resolve("quotes.otf2"), () -> shop.drive(10, 160, "/quote"));
      Matcher top =
          find(
              "Longest waits.*\n.*?(shop\\S+) .*: (\\d+) waits of about (\\d+) ms",
              Cli.report(quotes));
      long calls = shop.truth("Quotes.slowTax", "calls");
      double millis = shop.truth("Quotes.slowTax", "nanos") / 1e6 / calls;
      Map<String, Long> slow = Cli.collapsed(quotes, "slower-than=300ms");
      double share = (double) Cli.sum(slow, "shop.Quotes.tax") / Cli.sum(slow, "");
      System.out.printf(
          "%s; truth: %d of %.0f ms; share %.3f%n", top.group(), calls, millis, share);
      assertThat(top.group(1)).isEqualTo("shop.Quotes.tax");
      assertThat(Long.valueOf(top.group(2))).isCloseTo(calls, withinPercentage(15));
      assertThat(Double.valueOf(top.group(3))).isCloseTo(millis, withinPercentage(15));
      assertThat(share).as("%s", slow).isGreaterThan(0.95);

      long before = shop.truth("Shipping.pack", "queuedNanos");
      Path chain =
          Cli.profile(shop.pid(), folder.resolve("chain.otf2"), () -> shop.drive(40, 15, "/ship"));
      double truth = shop.truth("Shipping.pack", "queuedNanos") - before;
      double queued =
          INTERVAL_NANOS
              * Cli.sum(Cli.collapsed(chain, ""), "[queued in pack-*];shop.Shipping.pack");
      String report = Cli.report(chain);
      System.out.printf("queued %.1f s; truth %.1f s%n", queued / 1e9, truth / 1e9);
      find("(?s)\\A[^\n]*(\n#[^\n]*)*\n\nQueued tasks[^\n]*\n[^\n]*pack-\\*", report);
      assertThat(queued).isCloseTo(truth, withinPercentage(15));
    }
  }

  @ParameterizedTest
  @CsvSource({"JDK17, false", "JDK25, true"})
  void theSlowestTraceIsThePlantedOneAndDiffComparesRequests(Jdk jdk, boolean virtual) {
    Path curl = Oracles.program("curl");
    try (Shop shop =
        shop(jdk, virtual)
            .withFlags("-javaagent:" + Cli.classPath("opentelemetry-javaagent-\\d.*"))
            .withFlags("-Dotel.javaagent.extensions=" + AgentJar.path())
            .withFlags("-Dotel.traces.exporter=none", "-Dotel.metrics.exporter=none")
            .withFlags("-Dotel.logs.exporter=none", "-Dstackweave.export.enabled=false")
            .start(folder)) {
      String healthy = "/quote?every=1000000";
      shop.drive(4, 10, healthy, "/stock");
      Path few =
          Cli.profile(
              shop.pid(),
              folder.resolve("few.otf2"),
              () -> {
                try (Shop.Load unused = shop.load(4, healthy, "/stock")) {
                  Command.of(curl, "-s", "-H", "traceparent: 00-" + TRACE + "-b7ad6b7169203331-01")
                      .with(shop.url("/quote?every=1&millis=1500"))
                      .run();
                  shop.drive(1, 60, healthy);
                }
              });
      String report = Cli.report(few);
      System.out.println(find("(?s)Slowest traces.*?\nBy library", report).group());
      find(
          "Slowest traces.*\n.*trace=" + TRACE + " GET /quote.*\n +1\\.\\d+ s in shop.Quotes.tax",
          report);
      find("By root span.*\n.*GET /", report);
      assertThat(Cli.collapsed(few, "slower-than=1s"))
          .isEqualTo(Cli.collapsed(few, "trace=" + TRACE));

      Path many =
          Cli.profile(
              shop.pid(), folder.resolve("many.json"), () -> shop.drive(12, 40, healthy, "/stock"));
      String diff = Cli.of("diff", few, many).run();
      System.out.println(diff.lines().limit(14).reduce("", (all, line) -> all + line + "\n"));
      assertThat(diff).startsWith("Milliseconds of wall time per request");
      assertThat(Long.valueOf(find("after .*, (\\d+) requests", diff).group(1)))
          .isCloseTo(960, withinPercentage(5));
    }
  }

  private static Shop.Builder shop(Jdk jdk, boolean virtual) {
    return Shop.on(jdk, Shop.Packaging.CLASS_PATH)
        .withFlags("-XX:TieredStopAtLevel=1", "-Dspring.threads.virtual.enabled=" + virtual);
  }

  private static Matcher find(String regex, String text) {
    Matcher found = Pattern.compile(regex).matcher(text);
    assertThat(found.find()).as("%s in%n%s", regex, text).isTrue();
    return found;
  }
}
