package shop.office;

import java.util.HashMap;
import java.util.Map;
import shop.services.OffHeap;

/** Writes to a segment that it has not allocated. */
public final class Journal {
  private static final Map<String, Long> SEGMENTS = new HashMap<>();

  private Journal() {}

  public static void append() throws Throwable {
    long segment = SEGMENTS.getOrDefault("today", 0L);
    OffHeap.PUT.invokeExact(segment + 16, System.nanoTime());
  }
}
