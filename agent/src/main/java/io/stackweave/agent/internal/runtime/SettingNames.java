package io.stackweave.agent.internal.runtime;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** Every setting's name, so that a misspelt option is noticed. A test compares it to the manual. */
final class SettingNames {
  static final List<String> ALL =
      List.of("command-socket", "native-dir", "output-dir", "start-delay", "symbols.path");

  private static final int NEAR = 2;

  private SettingNames() {}

  static boolean isKnown(String name) {
    return ALL.stream().anyMatch(known -> key(known).equals(key(name)));
  }

  /** Whether it is a setting's name, or a slip of the finger away from one. */
  static boolean isNear(String name) {
    return distance(name, nearest(name)) <= NEAR;
  }

  static String refusal(String name) {
    return "unknown option \""
        + name
        + (isNear(name)
            ? "\"; did you mean " + nearest(name) + "?"
            : "\"; allowed: " + String.join(", ", ALL));
  }

  private static String nearest(String name) {
    return ALL.stream().min(Comparator.comparingInt(known -> distance(name, known))).orElseThrow();
  }

  /** Levenshtein's. */
  private static int distance(String oneName, String otherName) {
    String one = key(oneName);
    String other = key(otherName);
    int[] row = IntStream.rangeClosed(0, other.length()).toArray();
    for (int i = 0; i < one.length(); i++) {
      int diagonal = row[0]++;
      for (int j = 0; j < other.length(); j++) {
        int replaced = diagonal + (one.charAt(i) == other.charAt(j) ? 0 : 1);
        diagonal = row[j + 1];
        row[j + 1] = Math.min(replaced, Math.min(row[j], row[j + 1]) + 1);
      }
    }
    return row[other.length()];
  }

  private static String key(String name) {
    return name.toLowerCase(Locale.ROOT).replaceAll("[-_.]", "");
  }
}
