package io.stackweave.agent.internal.input.dump;

import io.stackweave.internal.definitions.properties.Pool;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads what Stackweave's text says of pools. Semaphores are worked out again from the waits. */
final class SavedPools {
  private static final Pattern STOCK =
      Pattern.compile(
          "pool: (.*) (?:has lent (\\d{1,9})(?: of (\\d{1,9}))?|has a size of (\\d{1,9})), and .*");
  private static final Pattern BARE = Pattern.compile("pool: \\d+ threads? waits? for (.*?): .*");
  private static final Pattern LEAKED = Pattern.compile("  (\\d{1,9}) probably leaked: .*");

  private final List<String> titles = new ArrayList<>();
  private final List<Pool.Stock> stocks = new ArrayList<>();

  /** Takes any remark that comes before the threads. */
  void read(String remark) {
    Matcher stock = STOCK.matcher(remark);
    Matcher bare = BARE.matcher(remark);
    Matcher leaked = LEAKED.matcher(remark);
    if (stock.matches()) {
      add(stock.group(1), number(stock.group(stock.group(2) == null ? 4 : 3)), stock.group(2));
    } else if (bare.matches() && !bare.group(1).startsWith(Pool.SEMAPHORE)) {
      add(bare.group(1), Pool.UNKNOWN, null);
    } else if (leaked.matches()) {
      setLeaked(number(leaked.group(1)));
    } else if (remark.startsWith("  leaks are not counted")) {
      setLeaked(Pool.UNKNOWN);
    }
  }

  Map<String, String> headerProperties() {
    Map<String, String> properties = new HashMap<>();
    for (int number = 0; number < stocks.size(); number++) {
      properties.putAll(stocks.get(number).toProperties(number));
    }
    return properties;
  }

  Map<String, String> propertiesOf(SavedThread thread) {
    Map<String, String> properties = new HashMap<>();
    if (titles.contains(thread.awaitedPool)) {
      properties.put(Pool.awaitedKey(titles.indexOf(thread.awaitedPool)), "true");
    }
    thread.heldPools.stream()
        .filter(titles::contains)
        .forEach(title -> properties.put(Pool.heldKey(titles.indexOf(title)), "true"));
    return properties;
  }

  private void add(String title, int size, @Nullable String lent) {
    String[] parts = title.replaceFirst("\"$", "").split(" \"", 2);
    titles.add(title);
    stocks.add(
        new Pool.Stock(
            parts[0],
            parts.length > 1 ? parts[1] : "",
            size,
            number(lent),
            lent == null ? Pool.UNKNOWN : 0));
  }

  private void setLeaked(int leaked) {
    if (!stocks.isEmpty()) {
      Pool.Stock last = stocks.remove(stocks.size() - 1);
      stocks.add(new Pool.Stock(last.kind(), last.name(), last.size(), last.lent(), leaked));
    }
  }

  private static int number(@Nullable String digits) {
    return digits == null ? Pool.UNKNOWN : Integer.parseInt(digits);
  }
}
