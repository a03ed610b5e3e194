package shop;

import java.util.HashMap;
import java.util.Map;

/** Leaks on the heap, through a static map. */
final class Visits {
  /** The leak stops short of the heap's end, however long the load lasts. */
  private static final long MAX_VISITS = Runtime.getRuntime().maxMemory() / 2 / 1024;

  /** With its Visit, key and map entry, an array of this length takes about 1 KB. */
  private static final int PAGE_BYTES = 936;

  private static final Map<Integer, Visit> CACHE = new HashMap<>();

  @SuppressWarnings("ArrayRecordComponent") // Visits are never compared.
  record Visit(byte[] page) {}

  private Visits() {}

  static synchronized int remember(int kilobytes) {
    if (CACHE.size() + kilobytes > MAX_VISITS) {
      throw new IllegalStateException("Half of the heap has leaked; call /forget");
    }
    long before = Truth.THREADS.getCurrentThreadAllocatedBytes();
    for (int i = 0; i < kilobytes; i++) {
      CACHE.put(CACHE.size(), new Visit(new byte[PAGE_BYTES]));
    }
    // The map's outgrown tables are counted too, which is under 1% more.
    long kept = Truth.THREADS.getCurrentThreadAllocatedBytes() - before;
    Truth.add("Visits.remember", "keptBytes", kept);
    return CACHE.size();
  }

  static synchronized void forget() {
    CACHE.clear();
  }
}
