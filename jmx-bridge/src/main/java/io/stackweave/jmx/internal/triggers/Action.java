package io.stackweave.jmx.internal.triggers;

import io.stackweave.CaptureOptions;
import io.stackweave.Diagnosis;
import io.stackweave.Event;
import io.stackweave.Settings;
import io.stackweave.internal.bridge.Formats;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * What a rule does when it fires.
 *
 * @param diagnoses whether it takes a diagnosis in place of the capture, for the capture's duration
 * @param before how much of continuous mode to keep as a capture of its own; zero for none
 * @param formats the files to save; empty for none
 */
record Action(
    CaptureOptions capture,
    boolean diagnoses,
    Duration before,
    List<String> formats,
    boolean export,
    Duration cooldown) {
  static final Action DEFAULT =
      new Action(
          CaptureOptions.of(Event.SNAPSHOT),
          false,
          Duration.ofSeconds(30),
          List.of("html"),
          true,
          Duration.ofMinutes(5));

  /** The options that a setting {@code triggers.NAME} gives to every rule. */
  static final List<String> SHARED = List.of("before", "save", "export", "cooldown");

  private static final List<String> NAMES =
      List.of(
          "event",
          "duration",
          "interval",
          "threads",
          "gc",
          "kernel",
          "before",
          "save",
          "export",
          "cooldown");
  private static final Duration PROFILE = Duration.ofSeconds(10);
  private static final Pattern NEXT_OPTION = Pattern.compile("[ ,]+(?=[A-Za-z-]+ ?=)");

  /** Reads text such as {@code wall duration=5s save=html,json} over these defaults. */
  Action with(String text) {
    Map<String, String> values = new HashMap<>();
    for (String option : text.isEmpty() ? new String[0] : NEXT_OPTION.split(text, -1)) {
      String[] sides = option.contains("=") ? option.split("=", 2) : new String[] {"event", option};
      String name = sides[0].strip().toLowerCase(Locale.ROOT);
      if (!NAMES.contains(name)) {
        throw new IllegalArgumentException(
            "Unknown option \"" + name + "\"; allowed: " + String.join(", ", NAMES));
      }
      if (values.put(name, unquoted(sides[1])) != null) {
        throw new IllegalArgumentException("The option " + name + " is given twice; give it once");
      }
    }
    return with(Settings.empty().with(values));
  }

  Action with(Settings given) {
    boolean diagnose = given.text("event").filter("diagnose"::equalsIgnoreCase).isPresent();
    return diagnose ? diagnosing(given) : capturing(given);
  }

  private Action diagnosing(Settings given) {
    for (String name : List.of("interval", "threads", "gc")) {
      if (given.text(name).isPresent()) {
        throw new IllegalArgumentException(
            "A diagnosis chooses its own captures; leave out " + name);
      }
    }
    Duration duration = given.duration("duration", Diagnosis.DURATION);
    Action wall = capturing(given.with("event", "wall"));
    return new Action(
        wall.capture.withDuration(duration),
        true,
        wall.before,
        wall.formats,
        wall.export,
        wall.cooldown);
  }

  private Action capturing(Settings given) {
    boolean timed = given.text("duration").or(() -> given.text("interval")).isPresent();
    CaptureOptions plain =
        CaptureOptions.of(
            given
                .text("event")
                .map(CaptureOptions::event)
                .orElse(timed ? Event.CPU : Event.SNAPSHOT));
    return new Action(
        plain
            .withDuration(given.duration("duration", PROFILE))
            .withInterval(given.text("interval").orElse(""))
            .withGc(given.flag("gc", false))
            .withKernel(given.flag("kernel", false))
            .withThreads(given.text("threads").orElse("")),
        false,
        given.duration("before", before),
        given.text("save").map(Action::formats).orElse(formats),
        given.flag("export", export),
        given.duration("cooldown", cooldown));
  }

  static String unquoted(String value) {
    return value.strip().replaceAll("^([\"'])(.*)\\1$", "$2");
  }

  private static List<String> formats(String text) {
    if (text.matches("(?i)none|off|no|false")) {
      return List.of();
    }
    List<String> formats =
        Pattern.compile(",")
            .splitAsStream(text.toLowerCase(Locale.ROOT))
            .map(String::strip)
            .distinct()
            .toList();
    formats.forEach(Formats::check);
    return formats;
  }
}
