package shop.depot;

import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Waits for three checks, of which one returns early without counting down. */
public final class Bookings {
  private static final ExecutorService CHECKERS = Executors.newFixedThreadPool(3);

  private Bookings() {}

  public static boolean book() throws InterruptedException {
    CountDownLatch checked = new CountDownLatch(3);
    for (String dock : List.of("north", "south", "")) {
      CHECKERS.execute(() -> check(dock, checked));
    }
    checked.await();
    return true;
  }

  private static void check(String dock, CountDownLatch checked) {
    if (!dock.isEmpty()) {
      checked.countDown();
    }
  }
}
