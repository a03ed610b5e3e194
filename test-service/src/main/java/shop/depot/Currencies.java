package shop.depot;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import shop.services.Partner;

/** Asks a prompt partner from within a map's {@code compute}, which locks the key's bin. */
public final class Currencies {
  private static final Map<String, Integer> RATES = new ConcurrentHashMap<>();

  private Currencies() {}

  public static Integer convert() {
    return RATES.compute("EUR", (currency, old) -> fetch());
  }

  private static int fetch() {
    try (InputStream answer = Partner.url(20).openStream()) {
      return answer.read();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
