package shop.depot;

import java.util.concurrent.locks.ReentrantLock;

/** Takes a monitor and a lock, in one order to pick and in the other to restock. */
public final class Shelves {
  private static final Object LEDGER = new Object();
  private static final ReentrantLock AISLE = new ReentrantLock();
  private static int stock;

  private Shelves() {}

  public static int pick() throws InterruptedException {
    synchronized (LEDGER) {
      Thread.sleep(30);
      AISLE.lock();
      try {
        return --stock;
      } finally {
        AISLE.unlock();
      }
    }
  }

  public static int restock() throws InterruptedException {
    AISLE.lock();
    try {
      Thread.sleep(30);
      synchronized (LEDGER) {
        return ++stock;
      }
    } finally {
      AISLE.unlock();
    }
  }
}
