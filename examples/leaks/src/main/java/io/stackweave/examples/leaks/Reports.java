package io.stackweave.examples.leaks;

import java.nio.charset.StandardCharsets;

/** Allocates far more than the leak does, and keeps none of it. */
final class Reports {
  private static final int ROWS = 400;

  byte[] render(long request) {
    String text = "";
    for (int row = 0; row < ROWS; row++) {
      text += "order " + (request * ROWS + row) + ",paid\n";
    }
    return text.getBytes(StandardCharsets.UTF_8);
  }
}
