package io.stackweave.agent.hosts;

import java.io.IOException;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;

/**
 * Holds all of its heap but {@code -Dfree} MB, or 7, and rests until its standard input ends. With
 * {@code -Dgarbage} it first makes garbage through a collection, and on until that many MB are
 * left.
 */
public final class FullHeap {
  static volatile Object sink;

  private FullHeap() {}

  public static void main(String[] args) throws IOException {
    if (Boolean.getBoolean("wait")) {
      System.in.read();
    }
    Ballast.leave(Long.getLong("free", 7) << 20);
    Long garbage = Long.getLong("garbage");
    long before = collections();
    while (garbage != null && (collections() == before || Ballast.free() > garbage << 20)) {
      sink = new byte[8 << 10];
    }
    System.out.println("ready");
    System.in.readAllBytes();
  }

  private static long collections() {
    long count = 0;
    for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
      count += collector.getCollectionCount();
    }
    return count;
  }
}
