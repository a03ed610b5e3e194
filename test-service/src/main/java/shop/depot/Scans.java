package shop.depot;

import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/** Tries each line as JSON first, though the scanners send plain text. */
public final class Scans {
  private static final JsonMapper JSON = new JsonMapper();

  private Scans() {}

  public static int receive() {
    int bytes = 0;
    for (int line = 0; line < 500; line++) {
      bytes += decode("gate=4;parcel=" + line).length();
    }
    return bytes;
  }

  private static String decode(String line) {
    try {
      return JSON.readTree(line).path("parcel").asString();
    } catch (JacksonException plainText) {
      return line.substring(line.lastIndexOf('=') + 1);
    }
  }
}
