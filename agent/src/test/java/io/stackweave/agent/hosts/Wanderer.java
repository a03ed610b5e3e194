package io.stackweave.agent.hosts;

import java.io.IOException;
import java.util.Random;

/** Computes along ever new paths, so that its profile is large, until its standard input ends. */
public final class Wanderer {
  private static final Random RANDOM = new Random(1);
  static volatile long sink;

  private Wanderer() {}

  public static void main(String[] args) throws IOException {
    Thread wanderer = new Thread(Wanderer::wander, "wanderer");
    wanderer.setDaemon(true);
    wanderer.start();
    System.out.println("ready");
    System.in.readAllBytes();
  }

  private static void wander() {
    while (true) {
      descend(600);
    }
  }

  private static void descend(int depth) {
    if (depth == 0) {
      for (int i = 0; i < 20_000; i++) {
        sink = i;
      }
    } else if (RANDOM.nextBoolean()) {
      descend(depth - 1);
    } else {
      detour(depth - 1);
    }
  }

  private static void detour(int depth) {
    descend(depth);
  }
}
