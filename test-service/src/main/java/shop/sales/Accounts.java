package shop.sales;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** Locks two accounts in the order in which they are named. */
public final class Accounts {
  private static final List<Accounts> ALL = List.of(new Accounts(), new Accounts());
  private static final AtomicInteger TURNS = new AtomicInteger();

  private long balance;

  private Accounts() {}

  public static long transfer() throws InterruptedException {
    int turn = TURNS.incrementAndGet();
    Accounts from = ALL.get(turn % 2);
    Accounts to = ALL.get((turn + 1) % 2);
    synchronized (from) {
      Thread.sleep(50);
      synchronized (to) {
        from.balance--;
        return ++to.balance;
      }
    }
  }
}
