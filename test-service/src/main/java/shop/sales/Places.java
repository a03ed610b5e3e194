package shop.sales;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Loads more reference data than its heap was sized for. */
public final class Places {
  private static final List<byte[]> BY_POSTCODE = new ArrayList<>();

  static {
    load();
  }

  private Places() {}

  public static int find() {
    return IntStream.range(0, 40)
        .mapToObj(i -> Arrays.toString(BY_POSTCODE.get(i)))
        .collect(Collectors.joining())
        .length();
  }

  private static void load() {
    Runtime heap = Runtime.getRuntime();
    System.gc();
    long room = heap.maxMemory() * 94 / 100 - (heap.totalMemory() - heap.freeMemory());
    for (long taken = 0; taken < room; taken += 1024 + 6) {
      BY_POSTCODE.add(new byte[1008]);
    }
  }
}
