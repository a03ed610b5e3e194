package io.stackweave;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What to capture. Immutable; a value outside the limits is refused with what is allowed. */
public final class CaptureOptions {
  private static final Duration MIN_DURATION = Duration.ofMillis(10);
  private static final Duration MAX_DURATION = Duration.ofHours(24);
  private static final Duration MIN_INTERVAL = Duration.ofMillis(1);
  private static final Duration MAX_INTERVAL = Duration.ofSeconds(60);
  private static final int MAX_TEXT = 4096;
  private static final List<String> NAMES =
      List.of("event", "duration", "interval", "threads", "reason");
  private static final Pattern NAME = Pattern.compile("(?:^|[\\s,;]+)([A-Za-z-]+)\\s*=");

  private final Event event;
  private final Duration duration;
  private final Duration interval;
  private final String threads;
  private final String reason;

  private CaptureOptions(
      Event event, Duration duration, Duration interval, String threads, String reason) {
    this.event = event;
    this.duration = duration;
    this.interval = interval;
    this.threads = limited("threads", threads);
    this.reason = limited("reason", reason);
  }

  /** All threads for 30 s, every 10 ms of CPU time or 50 ms of wall time. */
  public static CaptureOptions of(Event event) {
    return new CaptureOptions(
        event, Duration.ofSeconds(30), Duration.ofMillis(event == Event.WALL ? 50 : 10), "", "");
  }

  /**
   * Reads text such as {@code event=wall duration=30s interval=20ms threads=http-*}. The event
   * defaults to {@code cpu}.
   */
  public static CaptureOptions parse(String text) {
    Settings given = Settings.empty().with(split(limited("options", text)));
    CaptureOptions options = of(given.text("event").map(CaptureOptions::event).orElse(Event.CPU));
    return options
        .withDuration(given.duration("duration", options.duration))
        .withInterval(given.duration("interval", options.interval))
        .withThreads(given.text("threads").orElse(""))
        .withReason(given.text("reason").orElse(""));
  }

  /** Reads an event's name, in any letter case. */
  public static Event event(String name) {
    for (Event event : Event.values()) {
      if (event.name().equalsIgnoreCase(name.strip())) {
        return event;
      }
    }
    throw new IllegalArgumentException(
        "Unknown event \"" + name + "\"; allowed: cpu, wall, snapshot");
  }

  public Event event() {
    return event;
  }

  public Duration duration() {
    return duration;
  }

  public Duration interval() {
    return interval;
  }

  public String threads() {
    return threads;
  }

  public String reason() {
    return reason;
  }

  /** Sets how long to sample: from 10 ms to 24 h. */
  public CaptureOptions withDuration(Duration value) {
    return new CaptureOptions(
        event,
        within("duration", value, MIN_DURATION, MAX_DURATION, "10ms to 24h"),
        interval,
        threads,
        reason);
  }

  /** Sets the time between samples: from 1 ms to 60 s. */
  public CaptureOptions withInterval(Duration value) {
    return new CaptureOptions(
        event,
        duration,
        within("interval", value, MIN_INTERVAL, MAX_INTERVAL, "1ms to 60s"),
        threads,
        reason);
  }

  /** Picks threads by name, with comma-separated globs. Empty means all. */
  public CaptureOptions withThreads(String globs) {
    return new CaptureOptions(event, duration, interval, globs, reason);
  }

  /** Records why the capture is taken. */
  public CaptureOptions withReason(String value) {
    return new CaptureOptions(event, duration, interval, threads, value);
  }

  /** The options in the form that {@link #parse} reads, without the reason. */
  @Override
  public String toString() {
    return "event="
        + event
        + (event == Event.SNAPSHOT
            ? ""
            : " duration=" + spell(duration) + " interval=" + spell(interval))
        + (threads.isEmpty() ? "" : " threads=" + threads);
  }

  /** A value runs up to the next name, so that a thread's name may hold spaces and commas. */
  private static Map<String, String> split(String text) {
    Map<String, String> values = new HashMap<>();
    Matcher matcher = NAME.matcher(text);
    boolean found = matcher.find();
    if (!text.isEmpty() && (!found || matcher.start() > 0)) {
      throw new IllegalArgumentException(
          "Cannot read the options \""
              + text
              + "\"; write them as in: event=wall duration=30s interval=20ms threads=http-*");
    }
    while (found) {
      String name = matcher.group(1).toLowerCase(Locale.ROOT);
      int from = matcher.end();
      found = matcher.find();
      if (!NAMES.contains(name)) {
        throw new IllegalArgumentException(
            "Unknown option \"" + name + "\"; allowed: " + String.join(", ", NAMES));
      }
      String value =
          text.substring(from, found ? matcher.start() : text.length())
              .replaceFirst("[\\s,;]+$", "")
              .strip();
      if (values.put(name, value.replaceAll("^([\"'])(.*)\\1$", "$2")) != null) {
        throw new IllegalArgumentException("The option " + name + " is given twice; give it once");
      }
    }
    return values;
  }

  private static Duration within(
      String name, Duration value, Duration min, Duration max, String allowed) {
    if (value.compareTo(min) < 0 || value.compareTo(max) > 0) {
      throw new IllegalArgumentException(name + " is " + spell(value) + "; allowed: " + allowed);
    }
    return value;
  }

  private static String limited(String name, String value) {
    if (value.length() > MAX_TEXT) {
      throw new IllegalArgumentException(
          name + " has " + value.length() + " characters; allowed: up to " + MAX_TEXT);
    }
    return value.strip();
  }

  private static String spell(Duration value) {
    if (value.toNanosPart() == 0) {
      return value.toSeconds() + "s";
    }
    return value.toNanosPart() % 1_000_000 == 0
        ? value.toMillis() + "ms"
        : TimeUnit.MICROSECONDS.convert(value) + "us";
  }
}
