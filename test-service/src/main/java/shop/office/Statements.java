package shop.office;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Builds a whole year's statement in memory to show one figure. */
public final class Statements {
  private Statements() {}

  public static int render() {
    Map<Integer, List<String>> lines = new HashMap<>();
    for (int line = 0; line < 120_000; line++) {
      lines.put(line, List.of("order " + line, "amount " + line % 97));
    }
    return lines.size();
  }
}
