package shop.front;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;

/** A cache of 60 MB that is full, and replaces its entries. */
public final class Previews {
  private static final int ENTRIES = 15_000;
  private static final Cache<Integer, byte[]> RECENT =
      Caffeine.newBuilder().maximumSize(ENTRIES).build();

  static {
    for (int i = 0; i < ENTRIES; i++) {
      RECENT.put(i, draw(i));
    }
  }

  private Previews() {}

  public static int show() {
    return ThreadLocalRandom.current()
        .ints(40, 0, 4 * ENTRIES)
        .map(id -> RECENT.get(id, Previews::draw).length)
        .sum();
  }

  private static byte[] draw(int id) {
    byte[] image = new byte[4096];
    Arrays.fill(image, (byte) id);
    return image;
  }
}
