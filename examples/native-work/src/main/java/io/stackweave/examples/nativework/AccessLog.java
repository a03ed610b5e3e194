package io.stackweave.examples.nativework;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Random;

/** Made-up text that compresses as a web server's log does. */
final class AccessLog {
  private static final List<String> PATHS = List.of("orders", "cart", "search", "items", "login");

  private AccessLog() {}

  static byte[] generate(int lines) {
    Random random = new Random(1);
    StringBuilder log = new StringBuilder();
    for (int i = 0; i < lines; i++) {
      log.append("192.0.2.").append(random.nextInt(256));
      log.append(" GET /").append(PATHS.get(random.nextInt(PATHS.size())));
      log.append('/').append(random.nextInt(100_000));
      log.append(" 200 ").append(random.nextInt(20_000)).append('\n');
    }
    return log.toString().getBytes(StandardCharsets.US_ASCII);
  }
}
