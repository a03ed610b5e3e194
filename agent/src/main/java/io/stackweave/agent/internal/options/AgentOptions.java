package io.stackweave.agent.internal.options;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The text after {@code -javaagent:stackweave-agent.jar=}, read as settings.
 *
 * @param problems a sentence for each part that is wrong
 */
public record AgentOptions(Map<String, String> values, List<String> problems) {
  private static final int MAX_LENGTH = 16_384;
  private static final Pattern OPTION =
      Pattern.compile("\\s*(?i:stackweave[._-])?([A-Za-z][\\w.-]*)\\s*(?:=(.*))?", Pattern.DOTALL);
  private static final Pattern OPENS_QUOTE = Pattern.compile("[^=]*=\\s*(['\"])");
  private static final Pattern QUOTED = Pattern.compile("(['\"])(.*)\\1", Pattern.DOTALL);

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
    for (String option : split(text)) {
      Matcher parts = OPTION.matcher(option);
      if (!parts.matches()) {
        problems.add(
            "cannot read \"" + option.strip() + "\"; write options as name=value,name=value");
      } else if (isInQuotes(option)) {
        problems.add("the value of " + parts.group(1) + " lacks its closing quote");
      } else {
        values.put(parts.group(1), parts.group(2) == null ? "true" : unquoted(parts.group(2)));
        if (!SettingNames.isKnown(parts.group(1))) {
          problems.add(SettingNames.complaint(parts.group(1)));
        }
      }
    }
    return new AgentOptions(values, problems);
  }

  private static List<String> split(String text) {
    List<String> options = new ArrayList<>();
    for (String piece : text.split(",", -1)) {
      int last = options.size() - 1;
      if (last >= 0 && continues(options.get(last), piece)) {
        options.set(last, options.get(last) + "," + piece);
      } else if (!piece.isBlank()) {
        options.add(piece);
      }
    }
    return options;
  }

  private static boolean continues(String option, String piece) {
    if (isInQuotes(option)) {
      return true;
    }
    Matcher next = OPTION.matcher(piece);
    boolean named = next.matches() && (next.group(2) != null || SettingNames.isNear(next.group(1)));
    return option.contains("=") && !named && !piece.isBlank();
  }

  private static boolean isInQuotes(String option) {
    Matcher quote = OPENS_QUOTE.matcher(option);
    return quote.lookingAt() && option.indexOf(quote.group(1), quote.end()) < 0;
  }

  private static String unquoted(String value) {
    Matcher quoted = QUOTED.matcher(value.strip());
    return quoted.matches() ? quoted.group(2) : value.strip();
  }
}
