package io.stackweave.jmx.internal.triggers;

import io.stackweave.Settings;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A parsed rule: {@code METER{tag=value} STATISTIC > THRESHOLD for DURATION then ACTION}.
 *
 * @param statistic null for the meter's usual one
 */
record Rule(
    String text,
    String meter,
    Map<String, String> tags,
    @Nullable Statistic statistic,
    Threshold threshold,
    Duration hold,
    Action action) {
  private static final int MAX_LENGTH = 1000;
  private static final String EXAMPLE = "process.cpu.usage > 0.9 for 30s then cpu duration=10s";

  // The tags end at the last brace that fits, since a value such as /orders/{id} has its own.
  private static final Pattern FORM =
      Pattern.compile(
          "(?<meter>[^\\s{}<>=]++) ?(?:\\{(?<tags>.*)\\})?"
              + "(?: ?(?!above |below )(?<statistic>[a-z]++))?"
              + " ?(?<comparison>[<>]=?|above |below ) ?"
              + "(?<number>-?(?:\\d+(?:\\.\\d+)?|\\.\\d+))"
              + "(?: ?(?!for |then )(?<unit>%|[a-z]++))?"
              + "(?: for (?<hold>\\S+(?: (?!then)[a-z]+)?))?"
              + "(?: then (?<action>.+))?",
          Pattern.CASE_INSENSITIVE);

  static Rule parse(String typed, Action defaults) {
    if (typed.length() > MAX_LENGTH) {
      throw new IllegalArgumentException(
          "A rule has " + typed.length() + " characters; allowed: up to " + MAX_LENGTH);
    }
    String text = typed.strip().replaceAll("\\s+", " ");
    try {
      return read(text, defaults);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "Cannot read the rule \"" + text + "\". " + e.getMessage(), e);
    }
  }

  private static Rule read(String text, Action defaults) {
    Matcher form = FORM.matcher(text);
    if (!form.matches()) {
      throw new IllegalArgumentException(
          "Write METER [STATISTIC] > THRESHOLD [for DURATION] [then ACTION], as in: " + EXAMPLE);
    }
    return new Rule(
        text,
        part(form, "meter"),
        tags(part(form, "tags")),
        statistic(part(form, "statistic")),
        Threshold.parse(part(form, "comparison"), part(form, "number"), part(form, "unit")),
        Settings.empty().with("for", part(form, "hold")).duration("for", Duration.ZERO),
        defaults.with(part(form, "action")));
  }

  private static String part(Matcher form, String name) {
    return Objects.requireNonNullElse(form.group(name), "").strip();
  }

  private static Map<String, String> tags(String text) {
    Map<String, String> tags = new HashMap<>();
    for (String pair : text.isEmpty() ? new String[0] : text.split(",", -1)) {
      String[] sides = pair.split("=", 2);
      if (sides.length < 2 || !sides[0].strip().matches("[^\\s!]+")) {
        throw new IllegalArgumentException(
            "Write tags as in {method=GET,uri=/orders}, not \"" + pair.strip() + "\"");
      }
      if (tags.put(sides[0].strip(), Action.unquoted(sides[1])) != null) {
        throw new IllegalArgumentException(
            "The tag " + sides[0].strip() + " is given twice; give it once");
      }
    }
    return Map.copyOf(tags);
  }

  private static @Nullable Statistic statistic(String name) {
    try {
      return name.isEmpty() ? null : Statistic.valueOf(name.toUpperCase(Locale.ROOT));
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "Unknown statistic \"" + name + "\"; allowed: value, max, mean, rate, count, active", e);
    }
  }
}
