package shop.depot;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import shop.services.Budget;

/** Notes each request's steps in a thread-local list, which a pooled thread never clears. */
public final class Trails {
  private static final int BACKLOG = 40_000;
  private static final Budget BUDGET = new Budget(140_000);
  private static final AtomicInteger NOTED = new AtomicInteger();
  private static final ThreadLocal<List<String>> STEPS = ThreadLocal.withInitial(ArrayList::new);

  private Trails() {}

  public static int note() {
    // The first calls stand for the hours that it has run.
    for (int step = NOTED.get() < BACKLOG ? 4_000 : 30; step > 0 && BUDGET.allows(); step--) {
      STEPS.get().add(NOTED.incrementAndGet() + " passed the gate;".repeat(55));
    }
    return STEPS.get().size();
  }
}
