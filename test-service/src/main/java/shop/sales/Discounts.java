package shop.sales;

/**
 * Meets one new kind of customer after another, until the JIT gives up recompiling it. From then on
 * each call with a newer kind falls back to the interpreter.
 */
public final class Discounts {
  private static final int SETTLED_KINDS = 4;

  static {
    for (int kinds = 1; kinds <= SETTLED_KINDS; kinds++) {
      for (int i = 0; i < 300_000; i++) {
        rate(i % kinds, i);
      }
    }
  }

  private Discounts() {}

  public static long apply() {
    long total = 0;
    for (int i = 0; i < 2_000; i++) {
      total += rate(SETTLED_KINDS + i % 2, i);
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
    if (kind == 5) {
      rate -= amount / 3;
    }
    return rate;
  }
}
