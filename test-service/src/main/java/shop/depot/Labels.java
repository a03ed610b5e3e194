package shop.depot;

import java.util.concurrent.Semaphore;

/** Has three permits for many more requests. */
public final class Labels {
  private static final Semaphore PRINTERS = new Semaphore(3);

  private Labels() {}

  public static boolean print() throws InterruptedException {
    PRINTERS.acquire();
    try {
      Thread.sleep(150);
      return true;
    } finally {
      PRINTERS.release();
    }
  }
}
