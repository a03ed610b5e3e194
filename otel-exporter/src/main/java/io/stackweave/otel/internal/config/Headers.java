package io.stackweave.otel.internal.config;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Request headers. Their values are secrets, which only the sender may see. */
public final class Headers {
  private static final Pattern NAME = Pattern.compile("[-!#$%&'*+.^_`|~0-9A-Za-z]+");
  private static final Pattern VALUE = Pattern.compile("[\\t -~]*");

  private final Map<String, String> values;

  Headers(String setting, String text) {
    values = OtelVariables.pairs(setting, text);
    // Checked here, because the HTTP client's own refusal quotes the value.
    values.forEach(
        (name, value) -> {
          if (!NAME.matcher(name).matches() || !VALUE.matcher(value).matches()) {
            throw new IllegalArgumentException(
                setting
                    + " has a character that HTTP forbids in a header; give name=value in ASCII");
          }
        });
  }

  public void forEach(BiConsumer<String, String> sender) {
    values.forEach(sender);
  }

  /** Hides the values in a server's words, also a token that it quotes without its scheme. */
  public String redact(String text) {
    List<String> secrets =
        values.values().stream()
            .flatMap(value -> Stream.of(value, value.substring(value.lastIndexOf(' ') + 1)))
            .filter(secret -> !secret.isBlank())
            .sorted(Comparator.comparingInt(String::length).reversed())
            .map(Pattern::quote)
            .toList();
    return secrets.isEmpty() ? text : text.replaceAll(String.join("|", secrets), "***");
  }

  @Override
  public String toString() {
    return values.keySet().toString();
  }
}
