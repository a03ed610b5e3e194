package io.stackweave;

import io.stackweave.internal.options.Option;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/** What to capture. Immutable; a value outside the limits is refused with what is allowed. */
public final class CaptureOptions {
  private static final Duration MIN_DURATION = Duration.ofMillis(10);
  private static final Duration MAX_DURATION = Duration.ofHours(24);
  private static final Duration MIN_INTERVAL = Duration.ofMillis(1);
  private static final Duration MAX_INTERVAL = Duration.ofSeconds(60);
  private static final long MIN_INTERVAL_BYTES = 1 << 10;
  private static final long MAX_INTERVAL_BYTES = 1 << 30;
  private static final long MAX_INTERVAL_EVENTS = 1_000_000_000;
  private static final int MAX_TEXT = 4096;
  private static final List<String> NAMES =
      List.of("event", "duration", "interval", "threads", "reason", "gc", "kernel", "values");
  private static final Pattern TIME = Pattern.compile("(?i)[\\d.]+\\s*(us|ms|s|sec|min|h)");
  private static final Pattern SIZE = Pattern.compile("(?i)[\\d.]+\\s*(k|g|([kmg]i?)?b)");

  private final Event event;
  private final Duration duration;

  /** In the bytes or events that the event counts, and otherwise in nanoseconds. */
  private final long interval;

  private final String threads;
  private final String reason;
  private final boolean gc;
  private final boolean kernel;
  private final boolean values;

  private CaptureOptions(
      Event event,
      Duration duration,
      long interval,
      String threads,
      String reason,
      boolean gc,
      boolean kernel,
      boolean values) {
    this.event = event;
    this.duration = duration;
    this.interval = interval;
    this.threads = limited("threads", threads);
    this.reason = limited("reason", reason);
    this.gc = gc;
    this.kernel = kernel;
    this.values = values;
  }

  /**
   * All threads for 30 s. The interval is 10 ms, or 50 ms for {@code wall}, or 512 KB for an event
   * that counts bytes. For one of the kernel's counters it is a number of events.
   */
  public static CaptureOptions of(Event event) {
    long interval =
        event.unit() == Unit.BYTES
            ? 512 << 10
            : event.unit() == Unit.EVENTS
                ? usualEvents(event)
                : TimeUnit.MILLISECONDS.toNanos(event == Event.WALL ? 50 : 10);
    return new CaptureOptions(
        event,
        Duration.ofSeconds(30),
        countsEach(event) ? 0 : interval,
        "",
        "",
        false,
        false,
        false);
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
        .withInterval(given.text("interval").orElse(""))
        .withThreads(given.text("threads").orElse(""))
        .withReason(given.text("reason").orElse(""))
        .withGc(given.flag("gc", false))
        .withKernel(given.flag("kernel", false))
        .withValues(given.flag("values", false));
  }

  /** Reads an event's name, in any letter case. {@code nativemem} means {@code native-alloc}. */
  public static Event event(String name) {
    String spelled = name.strip().toLowerCase(Locale.ROOT).replace('_', '-');
    for (Event event : Event.values()) {
      if (event.toString().equals(spelled)) {
        return event;
      }
    }
    if (spelled.equals("nativemem")) {
      return Event.NATIVE_ALLOC;
    }
    throw new IllegalArgumentException(
        "Unknown event \""
            + name
            + "\"; allowed: cpu, wall, snapshot, alloc, live, lock, native-alloc, native-live,"
            + " thread-live, fd-live, page-faults, context-switches, cycles, instructions,"
            + " cache-misses, branch-misses, retained");
  }

  public Event event() {
    return event;
  }

  public Duration duration() {
    return duration;
  }

  /**
   * The time between samples; zero for an event that counts bytes, events, or every one of its
   * kind.
   */
  public Duration interval() {
    return Duration.ofNanos(countsBytes() || countsEvents() ? 0 : interval);
  }

  /** The mean number of bytes between samples; 0 for an event that does not count bytes. */
  public long intervalBytes() {
    return countsBytes() ? interval : 0;
  }

  /** The number of events between samples; 0 unless the event is one of the kernel's counters. */
  public long intervalEvents() {
    return countsEvents() ? interval : 0;
  }

  /** Whether stacks are to go on into the kernel. */
  public boolean kernel() {
    return kernel;
  }

  /** Whether a {@code snapshot} has the values of each frame's variables. */
  public boolean values() {
    return values;
  }

  public String threads() {
    return threads;
  }

  public String reason() {
    return reason;
  }

  /** Whether a {@code live} capture ends with a full garbage collection. */
  public boolean gc() {
    return gc;
  }

  /** Sets how long to sample: from 10 ms to 24 h. */
  public CaptureOptions withDuration(Duration value) {
    Duration checked = within("duration", value, MIN_DURATION, MAX_DURATION, "10ms to 24h");
    return new CaptureOptions(event, checked, interval, threads, reason, gc, kernel, values);
  }

  /** Sets the time between samples: from 1 ms to 60 s. Not for an event that counts bytes. */
  public CaptureOptions withInterval(Duration value) {
    if (countsEach(event) && value.isZero()) {
      return this;
    }
    if (countsBytes() || countsEvents() || countsEach(event)) {
      throw wrongUnit(spell(value));
    }
    long nanos = within("interval", value, MIN_INTERVAL, MAX_INTERVAL, "1ms to 60s").toNanos();
    return new CaptureOptions(event, duration, nanos, threads, reason, gc, kernel, values);
  }

  /**
   * Sets the interval from text in the event's own unit, such as {@code 20ms} or {@code 512KB}.
   * Empty text changes nothing.
   */
  public CaptureOptions withInterval(String text) {
    Settings given = Settings.empty().with("interval", limited("interval", text));
    if (text.isBlank()) {
      return this;
    }
    if (countsEvents()) {
      if (!text.strip().matches("\\d{1,18}")) {
        throw wrongUnit(text.strip());
      }
      return withIntervalEvents(Long.parseLong(text.strip()));
    }
    if (countsEach(event) || (countsBytes() ? TIME : SIZE).matcher(text.strip()).matches()) {
      throw wrongUnit(text.strip());
    }
    return countsBytes()
        ? withIntervalBytes(given.bytes("interval", interval))
        : withInterval(given.duration("interval", interval()));
  }

  /** Sets the mean bytes between samples, for an event that counts bytes: from 1 KB to 1 GB. */
  public CaptureOptions withIntervalBytes(long bytes) {
    if (!countsBytes()) {
      throw wrongUnit(spellSize(bytes));
    }
    if (bytes < MIN_INTERVAL_BYTES || bytes > MAX_INTERVAL_BYTES) {
      throw new IllegalArgumentException(
          "interval is " + spellSize(bytes) + "; allowed: 1KB to 1GB");
    }
    return new CaptureOptions(event, duration, bytes, threads, reason, gc, kernel, values);
  }

  /**
   * Sets the number of events between samples, for one of the kernel's counters: up to a billion,
   * and from 1, or from 1,000 for a hardware counter.
   */
  public CaptureOptions withIntervalEvents(long events) {
    if (!countsEvents()) {
      throw wrongUnit(events + " events");
    }
    long least = event == Event.PAGE_FAULTS || event == Event.CONTEXT_SWITCHES ? 1 : 1000;
    if (events < least || events > MAX_INTERVAL_EVENTS) {
      throw new IllegalArgumentException(
          "interval is " + events + "; allowed: " + least + " to " + MAX_INTERVAL_EVENTS);
    }
    return new CaptureOptions(event, duration, events, threads, reason, gc, kernel, values);
  }

  /**
   * Adds the kernel's frames to the stacks of {@code cpu}, {@code wall}, a snapshot or one of the
   * kernel's counters. That needs rights which a JVM seldom has, and the capture names them.
   */
  public CaptureOptions withKernel(boolean value) {
    if (value && event != Event.SNAPSHOT && event.unit() != Unit.INTERVALS && !countsEvents()) {
      throw new IllegalArgumentException(
          "kernel is only for cpu, wall and the kernel's counters, such as page-faults; leave it"
              + " out for "
              + event);
    }
    return new CaptureOptions(event, duration, interval, threads, reason, gc, value, values);
  }

  /**
   * Adds the arguments and local variables of each Java frame to a {@code snapshot}. It is refused
   * unless the setting {@code allow-values} is on.
   */
  public CaptureOptions withValues(boolean value) {
    if (value && event != Event.SNAPSHOT) {
      throw new IllegalArgumentException(
          "values is only for the event snapshot; leave it out for " + event);
    }
    return new CaptureOptions(event, duration, interval, threads, reason, gc, kernel, value);
  }

  /** Picks threads by name, with comma-separated globs. Empty means all. */
  public CaptureOptions withThreads(String globs) {
    return new CaptureOptions(event, duration, interval, globs, reason, gc, kernel, values);
  }

  /** Records why the capture is taken. */
  public CaptureOptions withReason(String value) {
    return new CaptureOptions(event, duration, interval, threads, value, gc, kernel, values);
  }

  /**
   * Ends a {@code live} capture with a full garbage collection, so that it shows no garbage. That
   * pauses the application.
   */
  public CaptureOptions withGc(boolean value) {
    if (value && event != Event.LIVE) {
      throw new IllegalArgumentException(
          "gc is only for the event live; leave it out for " + event);
    }
    return new CaptureOptions(event, duration, interval, threads, reason, value, kernel, values);
  }

  /** The options in the form that {@link #parse} reads, without the reason. */
  @Override
  public String toString() {
    String every =
        countsBytes()
            ? spellSize(interval)
            : countsEvents() ? Long.toString(interval) : spell(interval());
    return "event="
        + event
        + (isInstant() ? "" : " duration=" + spell(duration))
        + (isInstant() || countsEach(event) ? "" : " interval=" + every)
        + (gc ? " gc=true" : "")
        + (kernel ? " kernel=true" : "")
        + (values ? " values=true" : "")
        + (threads.isEmpty() ? "" : " threads=" + threads);
  }

  private boolean isInstant() {
    return event == Event.SNAPSHOT || event == Event.RETAINED;
  }

  private boolean countsBytes() {
    return event.unit() == Unit.BYTES;
  }

  private boolean countsEvents() {
    return event.unit() == Unit.EVENTS;
  }

  /** Primes, so that the samples do not fall into step with a loop. */
  private static long usualEvents(Event event) {
    return switch (event) {
      case PAGE_FAULTS -> 97;
      case CONTEXT_SWITCHES -> 23;
      case CYCLES, INSTRUCTIONS -> 20_000_003;
      default -> 100_003;
    };
  }

  private static boolean countsEach(Event event) {
    return event == Event.THREAD_LIVE || event == Event.FD_LIVE;
  }

  private IllegalArgumentException wrongUnit(String given) {
    if (countsEach(event)) {
      return new IllegalArgumentException(
          "interval is " + given + ", but " + event + " counts every one; leave the interval out");
    }
    return new IllegalArgumentException(
        "interval is "
            + given
            + ", but "
            + event
            + (countsBytes()
                ? " samples by bytes; give a size such as 512KB"
                : countsEvents()
                    ? " samples by events; give a number such as " + usualEvents(event)
                    : " samples by time; give a duration such as 10ms"));
  }

  /** A value runs up to the next name, so that a thread's name may hold spaces and commas. */
  private static Map<String, String> split(String text) {
    Map<String, String> values = new HashMap<>();
    for (Option option : Option.split(text, "[\\s,;]", (separator, word) -> false)) {
      String name = option.name().toLowerCase(Locale.ROOT);
      String value = option.value();
      if (value == null) {
        throw new IllegalArgumentException(
            "Cannot read the options \""
                + text
                + "\"; write them as in: event=wall duration=30s interval=20ms threads=http-*");
      }
      if (!NAMES.contains(name)) {
        throw new IllegalArgumentException(
            "Unknown option \"" + name + "\"; allowed: " + String.join(", ", NAMES));
      }
      if (values.put(name, value) != null) {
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

  private static String spellSize(long bytes) {
    int power = bytes == 0 ? 0 : Math.min(3, Long.numberOfTrailingZeros(bytes) / 10);
    return (bytes >> (10 * power)) + List.of("B", "KB", "MB", "GB").get(power);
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
