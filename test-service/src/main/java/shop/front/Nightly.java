package shop.front;

import com.github.luben.zstd.Zstd;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A batch job that keeps one core busy with its work. */
public final class Nightly {
  private static final JsonMapper JSON = new JsonMapper();

  private Nightly() {}

  public static long run() {
    Random random = new Random(1);
    long written = 0;
    for (int day = 0; day < 1_000_000; day++) {
      written += Zstd.compress(JSON.writeValueAsBytes(total(read(random))), 6).length;
    }
    return written;
  }

  private static JsonNode read(Random random) {
    return JSON.readTree(
        random
            .ints(2_000, 0, 1_500)
            .mapToObj(id -> "{\"customer\":\"c" + id + "\",\"amount\":" + id % 97 + "}")
            .collect(Collectors.joining(",", "[", "]")));
  }

  private static Map<String, Long> total(JsonNode orders) {
    Map<String, Long> totals = new TreeMap<>();
    for (JsonNode order : orders) {
      totals.merge(order.path("customer").asString(), order.path("amount").asLong(), Long::sum);
    }
    return totals;
  }
}
