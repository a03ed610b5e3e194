package io.stackweave.otel.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** OpenTelemetry's standard variables, which a system property of the same name overrides. */
public final class OtelVariables {
  private final Function<String, @Nullable String> lookup;

  public OtelVariables(Function<String, @Nullable String> lookup) {
    this.lookup = lookup;
  }

  public static OtelVariables ofThisProcess() {
    return new OtelVariables(
        name -> {
          String property = System.getProperty(name.toLowerCase(Locale.ROOT).replace('_', '.'), "");
          return property.isBlank() ? System.getenv(name) : property;
        });
  }

  Optional<String> get(String name) {
    return Optional.ofNullable(lookup.apply(name))
        .map(String::strip)
        .filter(value -> !value.isEmpty());
  }

  /** Reads {@code key=value,key=value}, percent-encoded. An error never repeats the text. */
  static Map<String, String> pairs(String name, String text) {
    Map<String, String> pairs = new LinkedHashMap<>();
    for (String pair :
        Pattern.compile(",").splitAsStream(text).filter(it -> !it.isBlank()).toList()) {
      int equals = pair.indexOf('=');
      if (equals < 0 || pair.substring(0, equals).isBlank()) {
        throw new IllegalArgumentException(
            name + " has an entry that is not key=value; write a comma inside a value as %2C");
      }
      pairs.put(decode(name, pair.substring(0, equals)), decode(name, pair.substring(equals + 1)));
    }
    return pairs;
  }

  @SuppressWarnings("UnusedException") // The cause quotes the text, which may be a secret.
  private static String decode(String name, String text) {
    try {
      // Unlike in a form, a plus sign stands for itself: base64 tokens are full of them.
      return URLDecoder.decode(text.strip().replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException badEscape) {
      throw new IllegalArgumentException(
          name + " has a % that two hexadecimal digits do not follow; write it as %25");
    }
  }
}
