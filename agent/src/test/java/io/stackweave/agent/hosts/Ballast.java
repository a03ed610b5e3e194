package io.stackweave.agent.hosts;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.util.ArrayList;
import java.util.List;

/** Fills the heap with live objects. */
final class Ballast {
  private static final int PIECE = 8 << 10;
  private static final List<byte[]> HELD = new ArrayList<>(100_000);

  private Ballast() {}

  /** It comes near by steps, since a collector's own figure is not exact. */
  static void leave(long bytes) {
    for (int round = 0; round < 6; round++) {
      long over = free() - bytes;
      for (long pieces = (round < 4 ? over * 3 / 4 : over) / (PIECE + 64); pieces > 0; pieces--) {
        HELD.add(new byte[PIECE]);
      }
      System.gc();
    }
  }

  static void drop() {
    HELD.clear();
  }

  /** What objects can still fill. */
  static long free() {
    Runtime heap = Runtime.getRuntime();
    long max = heap.maxMemory();
    long spaces = 0;
    for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
      String name = pool.getName();
      if (List.of("Eden Space", "Tenured Gen", "PS Eden Space", "PS Old Gen").contains(name)) {
        spaces += pool.getUsage().getMax();
      } else if (name.startsWith("Shenandoah")) {
        max = heap.maxMemory() / 100 * 95;
      }
    }
    return (spaces > 0 ? spaces : max) - heap.totalMemory() + heap.freeMemory();
  }
}
