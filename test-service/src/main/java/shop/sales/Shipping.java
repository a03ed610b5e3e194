package shop.sales;

import java.io.IOException;
import java.io.InputStream;
import shop.services.Partner;

/** Its partner takes seconds to answer. */
public final class Shipping {
  private Shipping() {}

  public static int quote() throws IOException {
    try (InputStream answer = Partner.url(1_800).openStream()) {
      return answer.read();
    }
  }
}
