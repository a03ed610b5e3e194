package shop.office;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import shop.services.Budget;
import shop.services.Partner;

/** Takes more letters than its two threads can send. */
public final class Mailer {
  private static final ExecutorService SENDERS = Executors.newFixedThreadPool(2);
  private static final Budget BUDGET = new Budget(100_000);

  private Mailer() {}

  public static boolean send() {
    for (int copy = 0; copy < 5 && BUDGET.allows(); copy++) {
      SENDERS.execute(Mailer::deliver);
    }
    return true;
  }

  private static void deliver() {
    try {
      Partner.url(60).openStream().close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
