package io.stackweave.internal.session;

import io.stackweave.CaptureOptions;
import io.stackweave.Event;
import io.stackweave.Settings;
import io.stackweave.internal.store.history.HistorySettings;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The settings that the engine reads. docs/reference/settings.md explains them.
 *
 * @param memoryBytes the heap for kept captures. Each running capture, and continuous mode's
 *     history, may take half as much.
 * @param cpuInterval of continuous mode; zero for off, as are the other intervals and {@code
 *     stallThreshold}
 * @param problems the settings that were refused, and whose defaults apply
 */
record Config(
    long ringBytes,
    long stackBytes,
    long memoryBytes,
    long cacheBytes,
    boolean continuous,
    Duration period,
    Duration cpuInterval,
    Duration wallInterval,
    long allocInterval,
    Duration lockInterval,
    Duration retention,
    @Nullable HistorySettings historyOnDisk,
    Duration stallThreshold,
    boolean allowsValues,
    List<String> problems) {
  static final String ALLOW_VALUES = "allow-values";

  private static final long MB = 1 << 20;

  static Config read(Settings settings) {
    Reader reader = new Reader(settings, new ArrayList<>());
    long heap = Runtime.getRuntime().maxMemory();
    long stack = reader.bytes("stack-limit", MB, MB / 16, 64 * MB);
    long memory = Math.min(heap / 16, reader.bytes("memory-limit", 64 * MB, MB, 16_384 * MB));
    Duration retention = reader.duration("continuous.retention", "5m", "1s", "24h");
    HistorySettings onDisk = reader.historyOnDisk(retention, memory / 4);
    return new Config(
        Math.max(8 * stack, reader.bytes("ring-size", 32 * MB, MB, 1024 * MB)),
        stack,
        memory,
        Math.min(heap / 16, reader.bytes("symbols.cache-size", 64 * MB, MB, 16_384 * MB)),
        reader.orDefault(onDisk != null, () -> settings.flag("continuous.enabled", onDisk != null)),
        reader.duration("continuous.period", "10s", "100ms", "1h"),
        reader.durationOrOff("continuous.cpu-interval", "20ms", "1ms", "60s"),
        reader.durationOrOff("continuous.wall-interval", "0", "1ms", "60s"),
        reader.bytesOrOff("continuous.alloc-interval", 1024, 1024 * MB),
        reader.durationOrOff("continuous.lock-interval", "0", "1ms", "60s"),
        retention,
        onDisk,
        reader.durationOrOff("stall.threshold", "0", "50ms", "1h"),
        reader.orDefault(false, () -> settings.flag(ALLOW_VALUES, false)),
        reader.problems());
  }

  /** What continuous mode samples. A duration is one period. */
  List<CaptureOptions> continuousEvents() {
    List<CaptureOptions> events = new ArrayList<>();
    if (!cpuInterval.isZero()) {
      events.add(inPeriods(Event.CPU).withInterval(cpuInterval));
    }
    if (!wallInterval.isZero()) {
      events.add(inPeriods(Event.WALL).withInterval(wallInterval));
    }
    if (allocInterval != 0) {
      events.add(inPeriods(Event.ALLOC).withIntervalBytes(allocInterval));
    }
    if (!lockInterval.isZero()) {
      events.add(inPeriods(Event.LOCK).withInterval(lockInterval));
    }
    return events;
  }

  private CaptureOptions inPeriods(Event event) {
    return CaptureOptions.of(event).withDuration(period).withReason("continuous");
  }

  private record Reader(Settings settings, List<String> problems) {
    long bytes(String name, long fallback, long min, long max) {
      return orDefault(
          fallback,
          () ->
              within(
                  name,
                  settings.bytes(name, fallback),
                  min,
                  max,
                  min / 1024 + "KB to " + max / MB + "MB"));
    }

    Duration duration(String name, String fallback, String min, String max) {
      return orDefault(
          parse(fallback),
          () ->
              settings.text(name).isEmpty()
                  ? parse(fallback)
                  : within(
                      name,
                      settings.duration(name, Duration.ZERO),
                      parse(min),
                      parse(max),
                      min + " to " + max));
    }

    @Nullable HistorySettings historyOnDisk(Duration retention, long waitingBytes) {
      String folder = settings.text(HistorySettings.FOLDER).orElse("");
      try {
        return folder.isEmpty()
            ? null
            : new HistorySettings(
                Path.of(folder).toAbsolutePath(),
                bytes(HistorySettings.SIZE, 100 * MB, MB / 16, 1_048_576 * MB),
                retention,
                waitingBytes,
                settings.spelling(""));
      } catch (InvalidPathException e) {
        problems.add(
            HistorySettings.FOLDER + " is not a path (" + e.getReason() + "). History stays off.");
        return null;
      }
    }

    Duration durationOrOff(String name, String fallback, String min, String max) {
      boolean off = settings.text(name).filter(Reader::meansOff).isPresent();
      return off ? Duration.ZERO : duration(name, fallback, min, max);
    }

    /** Zero for off, which is the default. */
    long bytesOrOff(String name, long min, long max) {
      return settings.text(name).map(Reader::meansOff).orElse(true) ? 0 : bytes(name, 0, min, max);
    }

    private static boolean meansOff(String value) {
      int zeroes = 0;
      while (value.startsWith("0", zeroes)) {
        zeroes++;
      }
      String rest = value.substring(zeroes).strip().toLowerCase(Locale.ROOT);
      return (zeroes > 0 ? List.of("", "s", "ms") : List.of("off", "false")).contains(rest);
    }

    <T> T orDefault(T fallback, Supplier<T> value) {
      try {
        return value.get();
      } catch (IllegalArgumentException e) {
        problems.add(e.getMessage() + ". The default applies.");
        return fallback;
      }
    }

    private <T extends Comparable<T>> T within(String name, T value, T min, T max, String allowed) {
      if (value.compareTo(min) < 0 || value.compareTo(max) > 0) {
        throw new IllegalArgumentException(
            name + " is \"" + settings.text(name).orElse("") + "\"; allowed: " + allowed);
      }
      return value;
    }

    private static Duration parse(String text) {
      return Settings.empty().with("value", text).duration("value", Duration.ZERO);
    }
  }
}
