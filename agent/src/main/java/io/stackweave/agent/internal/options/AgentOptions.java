package io.stackweave.agent.internal.options;

import io.stackweave.internal.options.Option;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The text after {@code -javaagent:stackweave-agent.jar=}, read as settings.
 *
 * @param problems a sentence for each part that is wrong
 */
public record AgentOptions(Map<String, String> values, List<String> problems) {
  private static final int MAX_LENGTH = 16_384;
  private static final Pattern NAME = Pattern.compile("(?i:stackweave[._-])?([A-Za-z][\\w.-]*)");

  /**
   * Reads {@code name=value,name=value}. A bare name means {@code true}. A value runs on over
   * commas until the next name, or to its closing quote.
   */
  public static AgentOptions parse(String text) {
    Map<String, String> values = new LinkedHashMap<>();
    List<String> problems = new ArrayList<>();
    if (text.length() > MAX_LENGTH) {
      problems.add(
          "the options have " + text.length() + " characters; allowed: up to " + MAX_LENGTH);
      return new AgentOptions(values, problems);
    }
    for (Option option : Option.split(text, "[,]", (comma, word) -> isNearAName(word))) {
      Matcher name = NAME.matcher(option.name());
      if (!name.matches()) {
        problems.add(
            "cannot read \""
                + option.text().strip()
                + "\"; write options as name=value,name=value");
      } else if (option.lacksClosingQuote()) {
        problems.add("the value of " + name.group(1) + " lacks its closing quote");
      } else {
        values.put(name.group(1), Objects.requireNonNullElse(option.value(), "true"));
        if (!SettingNames.isKnown(name.group(1))) {
          problems.add(SettingNames.complaint(name.group(1)));
        }
      }
    }
    return new AgentOptions(values, problems);
  }

  private static boolean isNearAName(String word) {
    Matcher name = NAME.matcher(word);
    return name.matches() && SettingNames.isNear(name.group(1));
  }
}
