package shop.office;

/** A counted loop of most of a second, which has no safepoint under the parallel collector. */
public final class Forecast {
  static {
    for (int i = 0; i < 20_000; i++) {
      simulate(i, 1_000);
    }
  }

  private Forecast() {}

  public static long run() {
    return simulate(System.nanoTime(), 500_000_000);
  }

  private static long simulate(long seed, int steps) {
    long state = seed;
    for (int step = 0; step < steps; step++) {
      state = (state ^ (state >>> 29)) * 0x9E3779B97F4A7C15L + step;
    }
    return state;
  }
}
