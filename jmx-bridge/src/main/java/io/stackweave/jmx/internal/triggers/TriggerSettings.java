package io.stackweave.jmx.internal.triggers;

import io.stackweave.Settings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** The {@code triggers.*} settings. A bad one keeps its default, and is listed as a problem. */
record TriggerSettings(
    List<String> rules,
    Action defaults,
    Duration period,
    long maxPerHour,
    long maxDiskBytes,
    List<String> problems) {
  private static final Duration PERIOD = Duration.ofSeconds(1);
  private static final long MAX_PER_HOUR = 10;
  private static final long MAX_DISK = 100L << 20;

  static TriggerSettings read(Settings settings) {
    List<String> problems = new ArrayList<>();
    Action defaults = Action.DEFAULT;
    for (String name : Action.SHARED) {
      Settings one = Settings.empty().with(name, settings.text("triggers." + name).orElse(""));
      Action earlier = defaults;
      defaults = lenient(name, () -> earlier.with(one), earlier, problems);
    }
    if (settings.text("triggers").isPresent()) {
      problems.add("There is no setting named triggers; give rules as triggers.rules");
    }
    Duration period = lenient("period", () -> period(settings), PERIOD, problems);
    long maxPerHour =
        lenient(
            "max-per-hour",
            () -> settings.count("triggers.max-per-hour", MAX_PER_HOUR),
            MAX_PER_HOUR,
            problems);
    long maxDisk =
        lenient(
            "max-disk", () -> settings.bytes("triggers.max-disk", MAX_DISK), MAX_DISK, problems);
    List<String> rules =
        Pattern.compile(";|\\R")
            .splitAsStream(settings.text("triggers.rules").orElse(""))
            .filter(rule -> !rule.isBlank())
            .toList();
    return new TriggerSettings(rules, defaults, period, maxPerHour, maxDisk, List.copyOf(problems));
  }

  private static Duration period(Settings settings) {
    Duration period = settings.duration("triggers.period", PERIOD);
    if (period.toMillis() < 50) {
      throw new IllegalArgumentException("allowed: 50ms or more");
    }
    return period;
  }

  private static <T> T lenient(String name, Supplier<T> read, T fallback, List<String> problems) {
    try {
      return read.get();
    } catch (IllegalArgumentException e) {
      problems.add("The setting triggers." + name + " keeps its default: " + e.getMessage());
      return fallback;
    }
  }
}
