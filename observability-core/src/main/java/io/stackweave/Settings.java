package io.stackweave;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.ToLongFunction;

/**
 * Stackweave's settings. A setting has one name everywhere: {@code output-dir} is the system
 * property {@code stackweave.output-dir}, the variable {@code STACKWEAVE_OUTPUT_DIR} and the agent
 * option {@code output-dir=}. Letter case and separators in a name make no difference, nor does
 * space around a value. An empty value counts as unset.
 */
public final class Settings {
  private static final String PREFIX = "stackweave";
  private static final int LONGEST_NUMBER = 25;

  private final Map<String, String> values;
  private final String prefix;

  private Settings(Map<String, String> values, String prefix) {
    this.values = values;
    this.prefix = prefix;
  }

  /** No setting at all, so every default applies. */
  public static Settings empty() {
    return new Settings(Map.of(), "");
  }

  /** The environment's variables, overridden by system properties. */
  public static Settings fromEnvironment() {
    Map<String, String> values = new HashMap<>();
    BiConsumer<String, String> collect =
        (name, value) -> {
          String key = key(name);
          if (key.startsWith(PREFIX)) {
            values.put(key.substring(PREFIX.length()), value);
          }
        };
    System.getenv().forEach(collect);
    System.getProperties()
        .stringPropertyNames()
        .forEach(name -> collect.accept(name, System.getProperty(name, "")));
    return new Settings(values, PREFIX + ".");
  }

  /** These settings, overridden by others, whose names have no {@code stackweave.} prefix. */
  public Settings with(Map<String, String> overrides) {
    Map<String, String> merged = new HashMap<>(values);
    overrides.forEach((name, value) -> merged.put(key(name), value));
    return new Settings(merged, prefix);
  }

  public Settings with(String name, String value) {
    return with(Map.of(name, value));
  }

  /**
   * These settings for a user who writes a prefix before each name, as {@code stackweave.} in
   * Spring. It changes only {@link #spelling}.
   */
  public Settings spelledWith(String prefix) {
    return new Settings(values, prefix);
  }

  /** A setting's name as the user of these settings writes it, for advice. */
  public String spelling(String name) {
    return prefix + name;
  }

  public Optional<String> text(String name) {
    return Optional.ofNullable(values.get(key(name)))
        .map(String::strip)
        .filter(value -> !value.isEmpty());
  }

  public boolean flag(String name, boolean fallback) {
    return text(name)
        .map(
            value ->
                switch (value.toLowerCase(Locale.ROOT)) {
                  case "true", "on", "yes", "1" -> true;
                  case "false", "off", "no", "0" -> false;
                  default -> throw refusal(name, value, "true or false");
                })
        .orElse(fallback);
  }

  public long count(String name, long fallback) {
    return text(name)
        .map(value -> quantity(name, value, "a whole number", unit -> unit.isEmpty() ? 1 : 0))
        .orElse(fallback);
  }

  /** Reads a size such as {@code 512KB} or {@code 64MB}, in powers of 1,024. */
  public long bytes(String name, long fallback) {
    return text(name)
        .map(
            value ->
                quantity(
                    name,
                    value,
                    "a size such as 512KB, 64MB or 1GB",
                    unit ->
                        switch (unit) {
                          case "", "b" -> 1;
                          case "k", "kb", "kib" -> 1L << 10;
                          case "m", "mb", "mib" -> 1L << 20;
                          case "g", "gb", "gib" -> 1L << 30;
                          default -> 0;
                        }))
        .orElse(fallback);
  }

  /**
   * Reads a duration such as {@code 500ms}, {@code 30s} or {@code 1m30s}. A bare number is refused,
   * unless it is 0.
   */
  public Duration duration(String name, Duration fallback) {
    return text(name)
        .map(
            value ->
                value.equals("0")
                    ? 0
                    : quantity(
                        name,
                        value,
                        "a duration with its unit, such as 500ms, 30s, 5m or 1h",
                        unit ->
                            switch (unit) {
                              case "us" -> TimeUnit.MICROSECONDS.toNanos(1);
                              case "ms" -> TimeUnit.MILLISECONDS.toNanos(1);
                              case "s", "sec" -> TimeUnit.SECONDS.toNanos(1);
                              case "m", "min" -> TimeUnit.MINUTES.toNanos(1);
                              case "h" -> TimeUnit.HOURS.toNanos(1);
                              default -> 0;
                            }))
        .map(Duration::ofNanos)
        .orElse(fallback);
  }

  /**
   * Adds up numbers with units, which must run from larger to smaller, as in {@code 1m30s}. A
   * unit's scale is 0 if it is not known.
   */
  private static long quantity(
      String name, String value, String allowed, ToLongFunction<String> scales) {
    String text = value.toLowerCase(Locale.ROOT);
    long sum = 0;
    long lastScale = Long.MAX_VALUE;
    for (int at = 0; at < text.length(); ) {
      int numberEnd = skip(text, at, "0123456789.");
      int unitEnd = skip(text, numberEnd, " \tabcdefghijklmnopqrstuvwxyz");
      String number = text.substring(at, numberEnd);
      String unit = text.substring(numberEnd, unitEnd).strip();
      long scale = scales.applyAsLong(unit);
      boolean follows = at == 0 || (Character.isLetter(text.charAt(at - 1)) && !unit.isEmpty());
      if (scale == 0 || scale >= lastScale || !follows || !isNumber(number)) {
        throw refusal(name, value, allowed);
      }
      try {
        sum =
            Math.addExact(
                sum, new BigDecimal(number).multiply(BigDecimal.valueOf(scale)).longValueExact());
      } catch (ArithmeticException | NumberFormatException fractionOrOverflow) {
        throw refusal(name, value, allowed);
      }
      lastScale = scale;
      at = unitEnd;
    }
    return sum;
  }

  private static int skip(String text, int from, String characters) {
    int at = from;
    while (at < text.length() && characters.indexOf(text.charAt(at)) >= 0) {
      at++;
    }
    return at;
  }

  /** Given digits and dots: there is at most one dot, with digits on both sides. */
  private static boolean isNumber(String text) {
    int dot = text.indexOf('.');
    return !text.isEmpty()
        && text.length() <= LONGEST_NUMBER
        && dot != 0
        && dot == text.lastIndexOf('.')
        && !text.endsWith(".");
  }

  private static IllegalArgumentException refusal(String name, String value, String allowed) {
    return new IllegalArgumentException(name + " is \"" + value + "\"; give " + allowed);
  }

  private static String key(String name) {
    StringBuilder key = new StringBuilder(name.length());
    for (char letter : name.toLowerCase(Locale.ROOT).toCharArray()) {
      if ("-_.".indexOf(letter) < 0 && !Character.isWhitespace(letter)) {
        key.append(letter);
      }
    }
    return key.toString();
  }
}
