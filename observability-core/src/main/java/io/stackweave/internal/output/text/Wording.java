package io.stackweave.internal.output.text;

import io.stackweave.internal.definitions.Header;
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
    };
  }

  /** Where, when and how much, in a few words each. */
  public static List<String> facts(Recording recording) {
    Header header = recording.header();
    long period = header.generator().periodNanos();
    List<String> facts = new ArrayList<>();
    Instant start = Instant.EPOCH.plusNanos(header.startNanos());
    facts.add(start.truncatedTo(ChronoUnit.SECONDS).toString());
    if (period > 0) {
      facts.add("ran " + time(header.durationNanos()));
      facts.add(count(recording.samples().totalWeight(), "sample") + " of " + time(period));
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
      remarks.add("Lost: " + count(header.lost(), "sample"));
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
    recording.gaps().forEach((gap, weight) -> remarks.add(gap + " in " + count(weight, "sample")));
    remarks.addAll(header.notes());
    return remarks;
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
