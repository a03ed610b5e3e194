package shop.depot;

import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.TimeUnit;
import shop.services.Budget;

/** Makes a timer, and so a thread, for each reminder. It has done so for some time. */
public final class Reminders {
  private static final Budget BUDGET = new Budget(1_200);

  static {
    for (int i = 0; i < 120; i++) {
      set();
    }
  }

  private Reminders() {}

  public static boolean set() {
    if (BUDGET.allows()) {
      TimerTask remind =
          new TimerTask() {
            @Override
            public void run() {
              System.out.println("A parcel is still waiting.");
            }
          };
      new Timer().schedule(remind, TimeUnit.DAYS.toMillis(1));
    }
    return true;
  }
}
