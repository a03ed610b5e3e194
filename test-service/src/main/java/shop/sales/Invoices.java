package shop.sales;

import java.io.IOException;
import shop.services.Partner;

/** Asks a prompt partner for a number, with the monitor held. */
public final class Invoices {
  private static long last;

  private Invoices() {}

  public static synchronized long number() throws IOException {
    Partner.url(15).openStream().close();
    return ++last;
  }
}
