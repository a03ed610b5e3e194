package io.stackweave.internal.symbols.demangle;

/** RFC 3492 with Rust's delimiter. {@link java.net.IDN} would refuse what is no host name. */
final class Punycode {
  private static final String DIGITS = "abcdefghijklmnopqrstuvwxyz0123456789";

  private Punycode() {}

  /** Throws {@link IllegalArgumentException} or {@link ArithmeticException} on bad input. */
  static String decode(String encoded) {
    int delimiter = encoded.lastIndexOf('_');
    StringBuilder text = new StringBuilder(encoded.substring(0, Math.max(0, delimiter)));
    int count = text.length();
    int codePoint = 128;
    int bias = 72;
    int index = 0;
    for (int at = delimiter + 1; at < encoded.length(); index++) {
      boolean first = at == delimiter + 1;
      int delta = 0;
      for (int weight = 1, k = 36; ; k += 36) {
        int digit = at < encoded.length() ? DIGITS.indexOf(encoded.charAt(at++)) : -1;
        if (digit < 0) {
          throw new IllegalArgumentException(encoded);
        }
        delta = Math.addExact(delta, Math.multiplyExact(digit, weight));
        int threshold = Math.max(1, Math.min(26, k - bias));
        if (digit < threshold) {
          break;
        }
        weight = Math.multiplyExact(weight, 36 - threshold);
      }
      count++;
      index = Math.addExact(index, delta);
      codePoint = Math.addExact(codePoint, index / count);
      index %= count;
      text.insert(text.offsetByCodePoints(0, index), Character.toString(codePoint));
      bias = adapt(delta / (first ? 700 : 2), count);
    }
    return text.toString();
  }

  private static int adapt(int damped, int count) {
    int delta = damped + damped / count;
    int k = 0;
    for (; delta > 455; k += 36) {
      delta /= 35;
    }
    return k + 36 * delta / (delta + 38);
  }
}
