package shop.depot;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import shop.services.Budget;

/** Hands each update to one thread, which cannot keep up. */
@SuppressWarnings("FutureReturnValueIgnored") // Nobody waits for an update.
public final class Tracking {
  private static final ExecutorService WRITER = Executors.newSingleThreadExecutor();
  private static final Budget BUDGET = new Budget(100_000);

  private Tracking() {}

  public static boolean update() {
    for (long stop = 0; stop < 4 && BUDGET.allows(); stop++) {
      long id = stop;
      CompletableFuture.runAsync(() -> store(id), WRITER);
    }
    return true;
  }

  private static void store(long stop) {
    LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(35 + stop));
  }
}
