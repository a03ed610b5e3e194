package shop;

import java.util.concurrent.locks.ReentrantLock;

/** Makes concurrent requests wait for a ReentrantLock. */
final class Till {
  private static final ReentrantLock DRAWER = new ReentrantLock(true);

  private static long payments;

  private Till() {}

  static long pay(int millis) throws InterruptedException {
    long start = System.nanoTime();
    DRAWER.lock();
    try {
      Truth.add("Till.pay", "blockedNanos", System.nanoTime() - start);
      return count(millis);
    } finally {
      DRAWER.unlock();
    }
  }

  private static long count(int millis) throws InterruptedException {
    Thread.sleep(millis);
    return ++payments;
  }
}
