package shop.services;

import java.net.MalformedURLException;
import java.net.URI;
import java.net.URL;

/** Another company's service, in another process on loopback. */
public final class Partner {
  public static final int PORT = Integer.getInteger("shop.partner", 0);

  private Partner() {}

  /** An address that answers after so long. */
  public static URI uri(int millis) {
    return URI.create("http://127.0.0.1:" + PORT + "/" + millis);
  }

  public static URL url(int millis) throws MalformedURLException {
    return uri(millis).toURL();
  }
}
