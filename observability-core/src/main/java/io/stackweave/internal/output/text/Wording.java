package io.stackweave.internal.output.text;

import io.stackweave.Event;
import io.stackweave.Unit;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Queue;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.properties.Growth;
import io.stackweave.internal.output.heap.HeapSummary;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** What the report and the pages tell people about a capture as a whole. */
public final class Wording {
  private Wording() {}

  public static String title(Header header) {
    return switch (header.event()) {
      case CPU -> "CPU profile";
      case WALL -> "Wall-clock profile";
      case SNAPSHOT -> "Thread snapshot";
      case ALLOC -> "Heap allocation profile";
      case LIVE -> "Live heap profile";
      case RETAINED -> "Retained heap";
      case LOCK -> "Lock profile";
      case NATIVE_ALLOC -> "Native allocation profile";
      case NATIVE_LIVE -> "Live native memory profile";
      case THREAD_LIVE -> "Live threads profile";
      case FD_LIVE -> "Live descriptors profile";
      case PAGE_FAULTS -> "Page fault profile";
      case CONTEXT_SWITCHES -> "Context switch profile";
      case CYCLES -> "Cycle profile";
      case INSTRUCTIONS -> "Instruction profile";
      case CACHE_MISSES -> "Cache miss profile";
      case BRANCH_MISSES -> "Branch miss profile";
    };
  }

  /** How much, when and where, in a few words each. */
  public static List<String> facts(Recording recording) {
    return Stream.concat(totals(recording).stream(), origin(recording.header()).stream()).toList();
  }

  static List<String> totals(Recording recording) {
    Header header = recording.header();
    InterruptGenerator generator = header.generator();
    List<String> totals = new ArrayList<>();
    if (generator.unit() == Unit.INTERVALS && generator.interval() > 0) {
      String kind = header.event() == Event.CPU ? " of CPU time" : " of threads' time";
      totals.add(measure(generator, recording.count()) + kind);
    }
    if (header.event() != Event.SNAPSHOT) {
      totals.add(total(generator, recording.count()));
      if (header.durationNanos() > 0 && header.event() != Event.RETAINED) {
        totals.add("ran " + time(header.durationNanos()));
      }
    }
    String threads = count(threadCount(recording), "thread");
    if (header.event() != Event.RETAINED) {
      totals.add(header.event() == Event.THREAD_LIVE ? "started by " + threads : threads);
    }
    long queued = Queue.weightIn(recording);
    if (queued > 0) {
      totals.add("and " + measure(generator, queued) + " in queues");
    }
    return totals;
  }

  /** In a snapshot, a row that virtual threads share counts for each of them. */
  private static long threadCount(Recording recording) {
    List<Location> threads = recording.definitions().locations();
    long count = threads.stream().filter(row -> !row.isQueue()).count();
    if (recording.header().event() == Event.SNAPSHOT) {
      for (Sample sample : recording.samples()) {
        Location thread = threads.get(sample.location());
        count += thread.isVirtual() && thread.javaId() == 0 ? sample.weight() - 1 : 0;
      }
    }
    return count;
  }

  /** A file of another tool may tell none of these. */
  public static List<String> origin(Header header) {
    List<String> origin = new ArrayList<>();
    if (header.startNanos() != 0) {
      Instant start = Instant.EPOCH.plusNanos(header.startNanos());
      origin.add(start.truncatedTo(ChronoUnit.SECONDS).toString());
    }
    if (header.pid() != 0) {
      origin.add("pid " + header.pid() + (header.host().isEmpty() ? "" : " on " + header.host()));
    }
    if (!header.vm().isEmpty()) {
      origin.add(header.vm());
    }
    return origin;
  }

  /** Why a profile may have no samples. */
  public static String whyEmpty(Event event) {
    return "No samples: "
        + switch (event.unit()) {
          case THREADS -> "no thread that was started during it is still alive.";
          case DESCRIPTORS -> "no descriptor that was opened during it is still open.";
          case INTERVALS -> "no chosen thread ran, or the profile was shorter than its interval.";
          case BYTES ->
              event == Event.LIVE
                  ? "less than about one interval is known to have survived a garbage collection."
                  : "the chosen threads took or kept less memory than about one interval.";
          case EVENTS -> "no chosen thread had as many events as the interval.";
          case NANOSECONDS -> "no chosen thread was seen waiting for a lock.";
        };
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
    uncovered(recording).ifPresent(remarks::add);
    recording
        .gaps()
        .forEach((gap, weight) -> remarks.add(gap + " in " + amount(header.event(), weight)));
    Growth.of(header).map(growth -> growth(header.event(), growth)).ifPresent(remarks::add);
    DescriptorLines.of(header).forEach(line -> remarks.add("Descriptors: " + line));
    HeapSummary.of(recording).ifPresent(heap -> remarks.add(heap.lead() + "."));
    remarks.addAll(header.notes());
    if (!header.hasTimes() && header.event() != Event.RETAINED) {
      remarks.add("The file that this came from has no times for its samples.");
    }
    return remarks;
  }

  private static String growth(Event event, Growth growth) {
    return "The process had "
        + amount(event, growth.before())
        + String.format(Locale.ROOT, " at the start, and %,d at the end.", growth.after());
  }

  /** The CPU time that no sample covers, if there is any. */
  public static Optional<String> uncovered(Recording recording) {
    long uncovered = recording.uncoveredCpuNanos();
    return uncovered <= 0
        ? Optional.empty()
        : Optional.of(
            "Not covered by samples: "
                + time(uncovered)
                + " of the process's "
                + time(recording.header().processCpuNanos())
                + " of CPU time");
  }

  /** Like {@link #amount}, but gives intervals as the time that they stand for. */
  public static String measure(InterruptGenerator generator, long weight) {
    return generator.periodNanos() > 0
        ? time(weight * generator.periodNanos())
        : amount(generator.event(), weight);
  }

  public static String share(long part, long whole) {
    return String.format(Locale.ROOT, "%.1f%%", 100.0 * part / Math.max(1, whole));
  }

  /** A weight with its unit, such as {@code 12 samples}, {@code 1.2 GB} or {@code 340 ms}. */
  public static String amount(Event event, long weight) {
    return switch (event.unit()) {
      case THREADS -> count(weight, event == Event.SNAPSHOT ? "sample" : "thread");
      case DESCRIPTORS -> count(weight, "descriptor");
      case INTERVALS -> count(weight, "sample");
      case BYTES -> size(weight);
      case EVENTS -> count(weight, "event");
      case NANOSECONDS -> time(weight);
    };
  }

  private static String total(InterruptGenerator generator, long weight) {
    if (generator.interval() == 0) {
      return amount(generator.event(), weight);
    }
    return amount(generator.event(), weight)
        + switch (generator.unit()) {
          case THREADS, DESCRIPTORS -> "";
          case INTERVALS -> " of " + time(generator.interval());
          case EVENTS -> String.format(Locale.ROOT, " sampled every %,d", generator.interval());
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
  public static String time(long nanos) {
    boolean seconds = nanos >= 999_500_000;
    BigDecimal value = BigDecimal.valueOf(nanos, seconds ? 9 : 6);
    int digits = Math.max(3, value.precision() - value.scale());
    return value.round(new MathContext(digits)).stripTrailingZeros().toPlainString()
        + (seconds ? " s" : " ms");
  }

  public static String count(long count, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", count, noun, count == 1 ? "" : "s");
  }
}
