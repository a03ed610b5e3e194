package shop.front;

import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;

/** Reference data that takes half of the heap, and never changes. */
public final class Atlas {
  private static final List<long[]> TILES =
      Stream.generate(() -> new long[1024])
          .limit(Runtime.getRuntime().maxMemory() / 2 / 8192)
          .toList();

  private Atlas() {}

  public static int route() {
    return Arrays.toString(TILES.get(ThreadLocalRandom.current().nextInt(TILES.size()))).length();
  }
}
