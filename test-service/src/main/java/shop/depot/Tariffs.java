package shop.depot;

import java.io.IOException;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import shop.services.Partner;

/** Fetches new tariffs with the write lock held, and does so nearly all the time. */
public final class Tariffs {
  private static final ReentrantReadWriteLock LOCK = new ReentrantReadWriteLock();
  private static int edition;

  private Tariffs() {}

  public static int read() {
    LOCK.readLock().lock();
    try {
      return edition;
    } finally {
      LOCK.readLock().unlock();
    }
  }

  public static int reload() throws IOException {
    LOCK.writeLock().lock();
    try {
      for (int country = 0; country < 40; country++) {
        Partner.url(10).openStream().close();
      }
      return ++edition;
    } finally {
      LOCK.writeLock().unlock();
    }
  }
}
