package io.stackweave.internal.options;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One of a list of {@code name=value} pairs and bare names, as the agent, a capture and a format
 * all take them. A value runs on over separators until the next option, or to its closing quote.
 *
 * @param text as it was typed
 */
public record Option(String text) {
  private static final Pattern NAME = Pattern.compile("\\s*[A-Za-z][\\w.-]*\\s*=");
  private static final Pattern QUOTED = Pattern.compile("(['\"])(.*)\\1(,.*|)", Pattern.DOTALL);

  /**
   * Cuts a list into its options.
   *
   * @param separators a character class, such as {@code [\s,]}
   * @param endsValue given a separator and the bare word after it, whether that word is an option
   *     of its own and not the rest of a value
   */
  public static List<Option> split(
      String text, String separators, BiPredicate<String, String> endsValue) {
    List<Option> options = new ArrayList<>();
    Matcher word = Pattern.compile("(" + separators + "*+)([^" + separators + "]+)").matcher(text);
    while (word.find()) {
      int last = options.size() - 1;
      String rest = text.substring(word.start(2));
      if (last >= 0 && options.get(last).goesOn(word.group(1), word.group(2), rest, endsValue)) {
        options.set(last, new Option(options.get(last).text + word.group()));
      } else if (!word.group(2).isBlank()) {
        options.add(new Option(word.group(2)));
      }
    }
    return options;
  }

  public String name() {
    return text.split("=", 2)[0].strip();
  }

  /** Without its quotes; null for a bare name. */
  public @Nullable String value() {
    Matcher quoted = QUOTED.matcher(typedValue());
    return !text.contains("=")
        ? null
        : quoted.matches() ? quoted.group(2) + quoted.group(3) : typedValue();
  }

  public boolean lacksClosingQuote() {
    String value = typedValue();
    return (value.startsWith("'") || value.startsWith("\""))
        && value.indexOf(value.charAt(0), 1) < 0;
  }

  private String typedValue() {
    return text.contains("=") ? text.substring(text.indexOf('=') + 1).strip() : "";
  }

  private boolean goesOn(
      String separator, String word, String rest, BiPredicate<String, String> endsValue) {
    if (!text.contains("=")) {
      return separator.isBlank() && word.startsWith("=");
    }
    boolean awaitsValue = typedValue().isEmpty() && separator.isBlank();
    return (lacksClosingQuote() && rest.indexOf(typedValue().charAt(0)) >= 0)
        || (!NAME.matcher(rest).lookingAt()
            && !word.isBlank()
            && (awaitsValue || !endsValue.test(separator, word.strip())));
  }
}
