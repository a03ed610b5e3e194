package shop.sales;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import shop.services.Budget;

/** Keeps each visitor's basket for good. It has done so for some time. */
public final class Baskets {
  private static final long ROOM = Runtime.getRuntime().maxMemory() / 1100;
  private static final Budget BUDGET = new Budget(ROOM * 7 / 10);
  private static final AtomicLong IDS = new AtomicLong();
  private static final Map<Long, Basket> BY_VISITOR = new ConcurrentHashMap<>();

  record Basket(long visitor, String items) {}

  static {
    while (IDS.get() < ROOM * Integer.getInteger("shop.visitors", 20) / 100) {
      open();
    }
  }

  private Baskets() {}

  public static int open() {
    for (int i = 0; i < 40; i++) {
      long id = IDS.incrementAndGet();
      Basket basket = new Basket(id, String.valueOf(id % 10).repeat(1000));
      if (BUDGET.allows()) {
        BY_VISITOR.put(id, basket);
      }
    }
    return BY_VISITOR.size();
  }
}
