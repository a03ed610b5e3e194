package io.stackweave.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.testing.Jdk;
import io.stackweave.testing.Shop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** However a real service is packed, each report begins with its own methods and no library's. */
@Tag("slow")
class ShopReportsIT {
  /** What to sample, and a method that its first section must name. */
  private static final List<Map<String, String>> ROUNDS =
      List.of(
          Map.of(
              "cpu", "shop.Pricing.",
              "wall+interval=10ms", "shop.Ledger.",
              "lock", "shop.Ledger.",
              "alloc+interval=64KB", "shop.Catalog.",
              "native-alloc+interval=64KB", "shop.Uploads."),
          Map.of(
              "live+interval=64KB+gc=true",
              "shop.Visits.",
              "native-live+interval=64KB",
              "shop.Uploads."));

  private static final String[] ROUTES = {
    "/ledger?millis=40", "/price", "/catalog", "/order", "/visit", "/upload/leak"
  };

  @ParameterizedTest
  @EnumSource
  void theFirstScreenNamesTheApplicationsMethod(Shop.Packaging packaging, @TempDir Path folder)
      throws IOException {
    try (Shop shop =
        Shop.on(Jdk.JDK17, packaging)
            .withStarter()
            .withFlags("-XX:TieredStopAtLevel=1")
            .start(folder)) {
      shop.drive(1, 1, ROUTES);
      for (Map<String, String> round : ROUNDS) {
        Map<String, String> ids = new HashMap<>();
        round
            .keySet()
            .forEach(
                event ->
                    ids.put(event, shop.get("/profiler/start?options=duration=2m+event=" + event)));
        shop.drive(4, 4, ROUTES);
        // On a crowded machine the requests above may never meet at the ledger.
        shop.drive(4, 1, "/ledger?millis=200");
        ids.values().forEach(id -> shop.get("/profiler/stop?id=" + id));
        for (String event : round.keySet()) {
          String report =
              Files.readString(
                  Path.of(shop.get("/profiler/save?format=text&id=" + ids.get(event))));
          List<String> first =
              report
                  .lines()
                  .limit(24)
                  .dropWhile(line -> !line.startsWith("By calling line"))
                  .skip(1)
                  .takeWhile(line -> line.contains(".java:"))
                  .toList();
          assertThat(first)
              .as(report)
              .anyMatch(line -> line.contains(round.get(event)))
              .allMatch(line -> line.contains("%  shop."));
        }
      }
    }
  }
}
