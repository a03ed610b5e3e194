package shop.office;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** An early return skips the unlock. */
public final class Stamps {
  private static final Lock DRAWER = new ReentrantLock();
  private static final AtomicInteger TAKEN = new AtomicInteger();

  private Stamps() {}

  @SuppressWarnings("LockNotBeforeTry") // That is the trouble.
  public static int take() {
    DRAWER.lock();
    if (TAKEN.incrementAndGet() == 10) {
      return 0;
    }
    DRAWER.unlock();
    return 1;
  }
}
