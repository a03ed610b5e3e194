package shop;

import java.util.concurrent.TimeUnit;

/** Uses CPU, in Java. */
final class Pricing {
  private Pricing() {}

  /** Works by the thread's CPU clock, so that it costs the same on a busy machine. */
  static long quote(int millis) {
    long end = Truth.THREADS.getCurrentThreadCpuTime() + TimeUnit.MILLISECONDS.toNanos(millis);
    long price = 1;
    while (Truth.THREADS.getCurrentThreadCpuTime() < end) {
      price = discount(price);
    }
    return price;
  }

  private static long discount(long price) {
    for (int rule = 1; rule < 50_000; rule++) {
      price = (price * 31 + rule) % 1_000_003;
    }
    return price;
  }
}
