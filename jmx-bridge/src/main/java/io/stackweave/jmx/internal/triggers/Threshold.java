package io.stackweave.jmx.internal.triggers;

import io.stackweave.Settings;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.util.Locale;

/**
 * A limit on a meter's figure.
 *
 * @param limit in seconds for a time, in bytes for a size
 */
record Threshold(boolean above, boolean inclusive, double limit, Unit unit) {
  enum Unit {
    NONE,
    TIME,
    SIZE
  }

  static Threshold parse(String comparison, String number, String unit) {
    boolean above = comparison.startsWith(">") || comparison.equalsIgnoreCase("above");
    boolean inclusive = comparison.endsWith("=");
    BigDecimal amount = new BigDecimal(number);
    String lower = unit.toLowerCase(Locale.ROOT);
    if (lower.isEmpty() || lower.equals("%")) {
      BigDecimal plain = lower.isEmpty() ? amount : amount.movePointLeft(2);
      return new Threshold(above, inclusive, plain.doubleValue(), Unit.NONE);
    }
    Settings one = Settings.empty().with("unit", "1" + lower);
    try {
      // A lone "m" could be either, and is a minute.
      if (lower.endsWith("b") || lower.equals("k") || lower.equals("g")) {
        double bytes = amount.multiply(BigDecimal.valueOf(one.bytes("unit", 0))).doubleValue();
        return new Threshold(above, inclusive, bytes, Unit.SIZE);
      }
      long nanos = one.duration("unit", Duration.ZERO).toNanos();
      double seconds = amount.multiply(BigDecimal.valueOf(nanos, 9)).doubleValue();
      return new Threshold(above, inclusive, seconds, Unit.TIME);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "Unknown unit \"" + unit + "\"; allowed: none, %, us, ms, s, m, h, B, KB, MB, GB", e);
    }
  }

  boolean passedBy(double value) {
    return (above ? value > limit : value < limit) || (inclusive && value == limit);
  }

  /** A figure for people, to four digits, in this threshold's kind of unit. */
  String spell(double value) {
    if (!Double.isFinite(value)) {
      return String.valueOf(value);
    }
    double scaled = unit == Unit.SIZE ? value / (1 << 20) : value;
    BigDecimal rounded =
        Math.abs(scaled) >= 1000
            ? BigDecimal.valueOf(Math.rint(scaled))
            : BigDecimal.valueOf(scaled).round(new MathContext(4));
    return rounded.stripTrailingZeros().toPlainString()
        + switch (unit) {
          case NONE -> "";
          case TIME -> "s";
          case SIZE -> "MB";
        };
  }
}
