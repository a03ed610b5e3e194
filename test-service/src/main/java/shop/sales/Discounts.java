package shop.sales;

/**
 * Meets one new kind of customer after another, until the JIT gives up recompiling it. From then on
 * each call with a newer kind falls back to the interpreter.
 */
public final class Discounts {
  private static final int SETTLED_KINDS = 4;

  private static boolean opened;

  private Discounts() {}

  private static void replayLastYear() {
    for (int kinds = 1; kinds <= SETTLED_KINDS; kinds++) {
      for (int i = 0; i < 300_000; i++) {
        rate(i % kinds, i);
      }
    }
  }

  public static long apply() {
    if (!opened) {
      opened = true;
      replayLastYear();
    }
    long total = 0;
    for (int i = 0; i < 10_000; i++) {
      total += rate(i % (SETTLED_KINDS + 1), i);
    }
    return total;
  }

  private static long rate(int kind, long amount) {
    long rate = amount;
    if (kind == 1) {
      rate -= amount / 20;
    }
    if (kind == 2) {
      rate -= amount / 10;
    }
    if (kind == 3) {
      rate -= amount / 7;
    }
    if (kind == 4) {
      rate -= amount / 5;
    }
    return rate;
  }
}
