package io.stackweave.agent.hosts;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Holds all of its heap but 7 MB, until its standard input ends. */
public final class FullHeap {
  private static final List<byte[]> HELD = new ArrayList<>(10_000);

  private FullHeap() {}

  public static void main(String[] args) throws IOException {
    Runtime runtime = Runtime.getRuntime();
    for (int round = 0; round < 3; round++) {
      System.gc();
      long free = runtime.maxMemory() - runtime.totalMemory() + runtime.freeMemory();
      for (long count = (free - (7 << 20)) / 8_208; count > 0; count--) {
        HELD.add(new byte[8_192]);
      }
    }
    System.gc();
    System.out.println("ready");
    System.in.readAllBytes();
  }
}
