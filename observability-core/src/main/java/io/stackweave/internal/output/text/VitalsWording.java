package io.stackweave.internal.output.text;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.vitals.Counter;
import io.stackweave.internal.definitions.vitals.Mark;
import io.stackweave.internal.definitions.vitals.Series;
import io.stackweave.internal.definitions.vitals.Vitals;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Puts vital signs into words, for the report, the dump and the pages. */
public final class VitalsWording {
  /** A pause this long stands out, and so do pauses that take this share of the time. */
  private static final long LONG_PAUSE = 20_000_000;

  private static final double MUCH_PAUSED = 0.01;
  private static final double NEARLY_FULL = 0.9;

  private final Header header;
  private final Vitals vitals;

  private VitalsWording(Recording recording) {
    header = recording.header();
    vitals = recording.vitals();
  }

  /** What stands out and the levels, followed by a capture's other remarks. */
  public static List<String> before(List<String> remarks, Recording recording) {
    List<String> all = new ArrayList<>(alerts(recording));
    List<String> levels = levels(recording);
    if (!levels.isEmpty()) {
      all.add("Vitals: " + String.join(", ", levels));
    }
    all.addAll(remarks);
    return all;
  }

  /** What stands out, in a sentence each. A healthy JVM has none. */
  public static List<String> alerts(Recording recording) {
    VitalsWording wording = new VitalsWording(recording);
    List<String> alerts = new ArrayList<>();
    wording.pauses(alerts);
    wording.cores(alerts);
    wording.limits(alerts);
    return alerts;
  }

  /** The levels at the end, and the work that was done, in a few words each. */
  public static List<String> levels(Recording recording) {
    VitalsWording wording = new VitalsWording(recording);
    List<String> levels = new ArrayList<>();
    if (recording.header().event() == Event.SNAPSHOT) {
      wording.levelsOfDump(levels);
    } else {
      wording.levelsOfProfile(levels);
    }
    wording.unknown(levels);
    return levels;
  }

  /** A counter's value with its unit. */
  public static String value(Counter counter, long value) {
    return switch (counter.scale()) {
      case BYTES -> Wording.size(value);
      case NANOS -> Wording.time(value);
      case COUNT -> String.format(Locale.ROOT, "%,d", value);
      case MILLICORES -> decimal(value / 1000.0);
    };
  }

  private void pauses(List<String> alerts) {
    List<Mark> pauses = vitals.marks().stream().filter(Mark::isPause).toList();
    long nanos = pauses.stream().mapToLong(Mark::durationNanos).sum();
    long count = Math.max(1, pauses.stream().mapToLong(Mark::stops).sum());
    // The longest of a sum is at least its mean.
    Mark longest = pauses.stream().max(Comparator.comparingLong(VitalsWording::mean)).orElse(null);
    if (longest == null) {
      return;
    }
    if (header.event() == Event.SNAPSHOT) {
      if (nanos >= LONG_PAUSE) {
        alerts.add("In a pause that has lasted " + Wording.time(nanos) + why(longest));
      }
    } else if (mean(longest) >= LONG_PAUSE || nanos >= MUCH_PAUSED * header.durationNanos()) {
      alerts.add(
          "Paused "
              + (count == 1 ? "once" : Wording.count(count, "time"))
              + " for "
              + Wording.time(nanos)
              + " of "
              + Wording.time(header.durationNanos())
              + (count == 1 ? "" : ", the longest " + (longest.count() > 1 ? "at least " : ""))
              + (count == 1 ? "" : Wording.time(mean(longest)))
              + why(longest));
    }
  }

  private static long mean(Mark mark) {
    return mark.durationNanos() / Math.max(1, mark.count());
  }

  private static String why(Mark pause) {
    String what = pause.detail().isEmpty() ? pause.name() : pause.detail();
    if (pause.kind() == Mark.Kind.SAFEPOINT && pause.stops() > 0) {
      what = pause.detail().isEmpty() ? what : "safepoint: " + what;
      if (pause.count() == 1 && 2 * pause.reachNanos() > pause.durationNanos()) {
        what += ", " + Wording.time(pause.reachNanos()) + " of it waiting for threads to stop";
      }
    }
    return " (" + what + ")";
  }

  private void cores(List<String> alerts) {
    long throttled = vitals.nanos(Mark.Kind.THROTTLED);
    if (throttled > 0) {
      long periods = vitals.increase(Counter.QUOTA_PERIODS).orElse(0);
      long stopped = vitals.increase(Counter.THROTTLED_PERIODS).orElse(0);
      alerts.add(
          "Throttled by its CPU quota"
              + (stopped > 0 ? " in " + stopped + " of " + Wording.count(periods, "period") : "")
              + " for "
              + Wording.time(throttled)
              + ", summed over the cores");
    }
    double waiting = cores(Counter.RUN_QUEUE_TIME);
    // It is read seldom, so in a slice or in history it may tell of a small part only.
    Series waits = vitals.series(Counter.RUN_QUEUE_TIME);
    boolean telling = waits != null && 2 * waits.spanNanos() >= header.durationNanos();
    if (telling && waiting >= 0.5 && waiting >= usedCores() / 2) {
      alerts.add("On average, " + decimal(waiting) + " threads were waiting for a core");
    }
  }

  private void limits(List<String> alerts) {
    nearlyFull(alerts, "The heap after collection", Counter.HEAP_AFTER_GC, Counter.HEAP_MAX);
    if (!isNearlyFull(Counter.HEAP_AFTER_GC, Counter.HEAP_MAX)) {
      nearlyFull(alerts, "The old generation", Counter.OLD_AFTER_GC, Counter.OLD_MAX);
    }
    nearlyFull(alerts, "Metaspace", Counter.METASPACE_USED, Counter.METASPACE_LIMIT);
    nearlyFull(alerts, "The container's memory", Counter.CONTAINER_MEMORY, Counter.CONTAINER_LIMIT);
    nearlyFull(alerts, "The table of descriptors", Counter.DESCRIPTORS, Counter.DESCRIPTOR_LIMIT);
    nearlyFull(alerts, "The code cache", Counter.CODE_CACHE_USED, Counter.CODE_CACHE_SIZE);
    if (vitals.last(Counter.COMPILER_STOPPED).orElse(0) != 0) {
      alerts.add("The JIT compilers have stopped, so new code is interpreted");
    }
  }

  private boolean isNearlyFull(Counter used, Counter limit) {
    long most = vitals.last(limit).orElse(0);
    return most > 0 && vitals.last(used).orElse(0) >= NEARLY_FULL * most;
  }

  private void nearlyFull(List<String> alerts, String what, Counter used, Counter limit) {
    if (isNearlyFull(used, limit)) {
      alerts.add(what + " is nearly full: " + course(used) + of(limit));
    }
  }

  private void levelsOfProfile(List<String> levels) {
    level(levels, "heap after collection", Counter.HEAP_AFTER_GC, Counter.HEAP_MAX);
    level(levels, "resident", Counter.RESIDENT, null);
    level(levels, "container", Counter.CONTAINER_MEMORY, Counter.CONTAINER_LIMIT);
    if (vitals.increase(Counter.CPU_USER).isPresent()) {
      levels.add("cores busy " + decimal(usedCores()) + of(Counter.CORES_ALLOWED));
    }
    level(levels, "Java threads", Counter.THREADS_LIVE, null);
    level(levels, "descriptors", Counter.DESCRIPTORS, null);
  }

  private void levelsOfDump(List<String> levels) {
    level(levels, "heap", Counter.HEAP_USED, Counter.HEAP_MAX);
    Counter max = vitals.last(Counter.HEAP_USED).isPresent() ? null : Counter.HEAP_MAX;
    level(levels, "heap after collection", Counter.HEAP_AFTER_GC, max);
    level(levels, "young collections", Counter.YOUNG_COLLECTIONS, null);
    level(levels, "full collections", Counter.FULL_COLLECTIONS, null);
    level(levels, "concurrent collections", Counter.CONCURRENT_CYCLES, null);
    level(levels, "paused", Counter.SAFEPOINT_TIME, Counter.UPTIME);
    level(levels, "Metaspace", Counter.METASPACE_USED, Counter.METASPACE_LIMIT);
    level(levels, "code cache", Counter.CODE_CACHE_USED, Counter.CODE_CACHE_SIZE);
    vitals
        .last(Counter.CLASSES_LOADED)
        .ifPresent(
            loaded -> {
              long now = loaded - vitals.last(Counter.CLASSES_UNLOADED).orElse(0);
              levels.add("classes " + value(Counter.CLASSES_LOADED, now));
            });
    level(levels, "resident", Counter.RESIDENT, null);
    level(levels, "container", Counter.CONTAINER_MEMORY, Counter.CONTAINER_LIMIT);
    level(levels, "cores", Counter.CORES_ALLOWED, null);
    level(levels, "throttled", Counter.THROTTLED_TIME, null);
  }

  /** A core has no /proc, and may lack the JVM's counters. Other tools' files have neither. */
  private void unknown(List<String> levels) {
    if (vitals.series(Counter.CODE_CACHE_SIZE) == null && vitals.series(Counter.RESIDENT) == null) {
      return;
    }
    if (vitals.series(Counter.SAFEPOINTS) == null) {
      levels.add("pauses unknown");
    }
    if (vitals.series(Counter.RESIDENT) == null) {
      levels.add("the kernel's figures unknown");
    } else if (header.event() != Event.SNAPSHOT
        && !header.isPart()
        && vitals.series(Counter.RUN_QUEUE_TIME) == null) {
      levels.add("waits for a core unknown");
    }
  }

  private void level(List<String> levels, String what, Counter counter, @Nullable Counter limit) {
    if (vitals.series(counter) != null) {
      levels.add(what + " " + course(counter) + (limit == null ? "" : of(limit)));
    }
  }

  /** The last value, and the first too if it has changed by a tenth. */
  private String course(Counter counter) {
    Series series = Objects.requireNonNull(vitals.series(counter));
    String last = value(counter, series.last());
    return Math.abs(series.increase()) > series.first() / 10
        ? value(counter, series.first()) + " -> " + last
        : last;
  }

  private String of(Counter limit) {
    OptionalLong most = vitals.last(limit);
    return most.isEmpty() ? "" : " of " + value(limit, most.getAsLong());
  }

  private double usedCores() {
    return cores(Counter.CPU_USER) + cores(Counter.CPU_SYSTEM);
  }

  private double cores(Counter time) {
    Series series = vitals.series(time);
    return series == null ? 0 : series.perSecond() / 1e9;
  }

  private static String decimal(double number) {
    return BigDecimal.valueOf(number)
        .setScale(2, RoundingMode.HALF_UP)
        .stripTrailingZeros()
        .toPlainString();
  }
}
