package shop.depot;

import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Asks for a collection after each plan, with a large map alive. */
public final class Tours {
  private static final Map<Integer, String> STREETS =
      IntStream.range(0, 500_000).boxed().collect(Collectors.toMap(id -> id, id -> "street " + id));

  private Tours() {}

  public static int plan() {
    int length =
        ThreadLocalRandom.current()
            .ints(200, 0, STREETS.size())
            .mapToObj(STREETS::get)
            .collect(Collectors.joining())
            .length();
    System.gc();
    return length;
  }
}
