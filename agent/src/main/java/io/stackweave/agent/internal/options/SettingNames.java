package io.stackweave.agent.internal.options;

import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** Every setting's name, so that a misspelt option is noticed. A test compares it to the manual. */
final class SettingNames {
  static final List<String> ALL =
      List.of(
          "allow-values",
          "command-socket",
          "continuous.alloc-interval",
          "continuous.cpu-interval",
          "continuous.enabled",
          "continuous.history-dir",
          "continuous.history-size",
          "continuous.lock-interval",
          "continuous.period",
          "continuous.retention",
          "continuous.wall-interval",
          "duration",
          "export.certificate",
          "export.client-certificate",
          "export.client-key",
          "export.compression",
          "export.enabled",
          "export.endpoint",
          "export.headers",
          "export.protocol",
          "export.queue-size",
          "export.rate-limit",
          "export.resource-limit",
          "export.resource-on-samples",
          "export.shutdown-timeout",
          "export.thread-attributes",
          "export.timeout",
          "format",
          "interval",
          "memory-limit",
          "native-dir",
          "output",
          "output-dir",
          "profile",
          "ring-size",
          "span-links",
          "stack-limit",
          "stall.threshold",
          "start-delay",
          "symbols.cache-size",
          "symbols.path",
          "threads",
          "triggers.before",
          "triggers.cooldown",
          "triggers.export",
          "triggers.max-disk",
          "triggers.max-per-hour",
          "triggers.period",
          "triggers.rules",
          "triggers.save");

  private static final int NEAR = 2;

  private SettingNames() {}

  static boolean isKnown(String name) {
    return ALL.stream().anyMatch(known -> key(known).equals(key(name)));
  }

  /** Whether it is a setting's name, a group's, or a slip of the finger away from a name. */
  static boolean isNear(String name) {
    return !meant(name).isEmpty();
  }

  static String complaint(String name) {
    List<String> meant = meant(name);
    return "unknown option \""
        + name
        + (meant.isEmpty()
            ? "\"; allowed: " + String.join(", ", ALL)
            : "\"; did you mean " + String.join(" or ", meant) + "?");
  }

  private static List<String> meant(String name) {
    String group = name.toLowerCase(Locale.ROOT) + ".";
    return ALL.stream()
        .filter(known -> known.startsWith(group) || distance(name, known) <= NEAR)
        .toList();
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
