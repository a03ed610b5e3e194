package io.stackweave.internal.output.text;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.definitions.Recording;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** What the table and the pages tell people about a capture as a whole. */
public final class Wording {
  private Wording() {}

  public static String title(Header header) {
    return switch (header.event()) {
      case CPU -> "CPU profile";
      case WALL -> "Wall-clock profile";
      case SNAPSHOT -> "Thread snapshot";
      case ALLOC -> "Heap allocation profile";
      case LIVE -> "Live heap profile";
      case LOCK -> "Lock profile";
      case NATIVE_ALLOC -> "Native allocation profile";
      case NATIVE_LIVE -> "Live native memory profile";
    };
  }

  /** Where, when and how much, in a few words each. */
  public static List<String> facts(Recording recording) {
    Header header = recording.header();
    List<String> facts = new ArrayList<>();
    Instant start = Instant.EPOCH.plusNanos(header.startNanos());
    facts.add(start.truncatedTo(ChronoUnit.SECONDS).toString());
    if (header.generator().interval() > 0) {
      facts.add("ran " + time(header.durationNanos()));
      facts.add(total(header.generator(), recording.count()));
    }
    facts.add(count(recording.definitions().locations().size(), "thread"));
    facts.add("pid " + header.pid() + (header.host().isEmpty() ? "" : " on " + header.host()));
    if (!header.vm().isEmpty()) {
      facts.add(header.vm());
    }
    return facts;
  }

  /** Why it was taken, and what it misses. */
  public static List<String> remarks(Recording recording) {
    Header header = recording.header();
    List<String> remarks = new ArrayList<>();
    if (!header.reason().isEmpty()) {
      remarks.add("Reason: " + header.reason());
    }
    if (header.lost() > 0) {
      remarks.add("Lost: " + amount(header.event(), header.lost()));
    }
    long uncovered = recording.uncoveredCpuNanos();
    if (uncovered > 0) {
      remarks.add(
          "Not covered by samples: "
              + time(uncovered)
              + " of the process's "
              + time(header.processCpuNanos())
              + " of CPU time");
    }
    recording
        .gaps()
        .forEach((gap, weight) -> remarks.add(gap + " in " + amount(header.event(), weight)));
    if (header.event() == Event.LOCK && !recording.samples().isEmpty()) {
      remarks.add(
          recording.showsHolders()
              ? "These stacks held the locks. The time is how long other threads waited."
              : "These stacks waited. The format option holders shows those that held the locks.");
    }
    remarks.addAll(header.notes());
    return remarks;
  }

  /** A weight with its unit, such as {@code 12 samples}, {@code 1.2 GB} or {@code 340 ms}. */
  public static String amount(Event event, long weight) {
    return switch (event.unit()) {
      case THREADS, INTERVALS -> count(weight, "sample");
      case BYTES -> size(weight);
      case NANOSECONDS -> time(weight);
    };
  }

  private static String total(InterruptGenerator generator, long weight) {
    return amount(generator.event(), weight)
        + switch (generator.unit()) {
          case THREADS, INTERVALS -> " of " + time(generator.interval());
          case BYTES -> " sampled every " + size(generator.interval());
          case NANOSECONDS -> " of waiting sampled every " + time(generator.interval());
        };
  }

  /** Three significant digits, in powers of 1,024. */
  public static String size(long bytes) {
    List<String> units = List.of("B", "KB", "MB", "GB", "TB", "PB");
    int power = 0;
    double value = bytes;
    for (; Math.abs(value) >= 999.5 && power < units.size() - 1; power++) {
      value /= 1024;
    }
    return new BigDecimal(value, new MathContext(3)).stripTrailingZeros().toPlainString()
        + " "
        + units.get(power);
  }

  /** Three significant digits, in milliseconds or seconds. */
  static String time(long nanos) {
    boolean seconds = nanos >= 999_500_000;
    BigDecimal value = BigDecimal.valueOf(nanos, seconds ? 9 : 6);
    int digits = Math.max(3, value.precision() - value.scale());
    return value.round(new MathContext(digits)).stripTrailingZeros().toPlainString()
        + (seconds ? " s" : " ms");
  }

  static String count(long count, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", count, noun, count == 1 ? "" : "s");
  }
}
