package io.stackweave.internal.output;

import static java.util.stream.Collectors.joining;

import io.stackweave.Event;
import io.stackweave.Settings;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.Queue;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.options.Option;
import io.stackweave.internal.output.analysis.Code;
import io.stackweave.internal.output.analysis.Owners;
import io.stackweave.internal.output.html.Explorer;
import io.stackweave.internal.output.slice.Slice;
import io.stackweave.internal.output.slice.TimeRange;
import io.stackweave.internal.output.text.Wording;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A format with its options.
 *
 * @param options those that take no value
 * @param slice the samples to keep
 * @param application the packages and jars that are the application's, or empty to find that out
 */
public record FormatRequest(
    OutputFormat format, Set<String> options, Slice slice, String application) {
  private static final int MAX_LENGTH = 4096;
  private static final String HOLDERS = "holders";
  private static final String IDLE = "idle";
  private static final String NO_IDLE = "no-idle";
  private static final String THREAD = "thread";
  private static final String WAITERS = "waiters";
  private static final String APP = "app";
  private static final String SLOWER_THAN = "slower-than";
  private static final String NO_QUEUES = "no-queues";

  /** The options that take a list, and may be given again. */
  private static final List<String> LISTS = List.of(THREAD, WAITERS, APP);

  private static final List<String> FOR_EVERY_FORMAT =
      List.of(
          "trace=ID",
          HOLDERS,
          "from=TIME",
          "to=TIME",
          "thread=GLOB",
          "waiters=GLOB",
          "focus=FUNCTION",
          "app=PACKAGES",
          IDLE,
          NO_IDLE,
          NO_QUEUES,
          "root-span=GLOB",
          "slower-than=TIME");

  /** What may follow a number after a space. */
  private static final Pattern UNIT = Pattern.compile("(?i)us|ms|s|sec|m|min|h");

  /** Reads text such as {@code collapsed threads from=5s thread="GC *"}, in any letter case. */
  public static FormatRequest parse(String text) {
    if (text.length() > MAX_LENGTH) {
      throw new IllegalArgumentException(
          "The format has " + text.length() + " characters; allowed: up to " + MAX_LENGTH);
    }
    String[] nameAndRest = text.strip().split("[\\s,]+", 2);
    OutputFormat format = named(nameAndRest[0].toLowerCase(Locale.ROOT));
    Predicate<String> isFlag =
        name -> format.options().contains(name) || FOR_EVERY_FORMAT.contains(name);
    Set<String> options = new HashSet<>();
    Map<String, String> values = new HashMap<>();
    Map<String, List<String>> lists = new HashMap<>();
    for (Option option :
        Option.split(
            nameAndRest.length == 1 ? "" : nameAndRest[1],
            "[\\s,]",
            (separator, word) ->
                isFlag.test(word.toLowerCase(Locale.ROOT))
                    || !(separator.contains(",") || UNIT.matcher(word).matches()))) {
      String name = option.name().toLowerCase(Locale.ROOT);
      String value = option.value();
      if (option.lacksClosingQuote()) {
        throw new IllegalArgumentException(
            "The quote in " + option.text() + " is not closed; add the second one");
      } else if (value == null && isFlag.test(name)) {
        options.add(name);
      } else if (value != null && LISTS.contains(name)) {
        lists.computeIfAbsent(name, unused -> new ArrayList<>()).addAll(globs(value));
      } else if (value == null
          || FOR_EVERY_FORMAT.stream().noneMatch(o -> o.startsWith(name + "="))) {
        throw unknown(option.text(), format, lists.containsKey(THREAD));
      } else if (values.put(name, value) != null) {
        throw new IllegalArgumentException("The option " + name + " is given twice; give it once");
      }
    }
    return new FormatRequest(
        format,
        Set.copyOf(options),
        slice(format, options, values, lists),
        String.join(",", lists.getOrDefault(APP, List.of())));
  }

  /** An option to put after a format, with a space before it; nothing for a blank value. */
  public static String option(String name, String value) {
    // Quotes cannot nest, and in a glob a question mark stands for one.
    return value.isBlank() ? "" : " " + name + "=\"" + value.replace('"', '?') + '"';
  }

  /** Refuses what cannot apply to a capture that is yet to be taken. */
  public void checkFor(Event event, Duration duration) {
    checkEvent(event);
    slice.range().checkWithin(duration.toNanos());
  }

  boolean has(String option) {
    return options.contains(option);
  }

  /** The samples that the format is to show. */
  public Recording select(Recording recording) {
    checkEvent(recording.header().event());
    // An archive keeps what each class told, since the periods of a history are settled together.
    Recording whole = format == OutputFormat.OTF2 ? named(recording) : settled(recording);
    // The holders are found through their waiters.
    Slice part = sliceOf(whole);
    return withQueuesOrNote(
        part.waiters().isEmpty() ? part.apply(side(whole)) : side(part.apply(whole)));
  }

  /** JFR has an event for each interval of each task, and Enter and Leave are about threads. */
  private Recording withQueuesOrNote(Recording recording) {
    boolean cannot = format == OutputFormat.JFR || has("enter-leave");
    long queued = cannot || has(NO_QUEUES) ? Queue.weightIn(recording) : 0;
    if (queued == 0) {
      return recording;
    }
    Header header = recording.header();
    String note =
        "Queued tasks are left out"
            + (cannot ? ", since this format has only threads: " : ": ")
            + Wording.measure(header.generator(), queued)
            + ".";
    return Queue.without(recording).withHeader(header.withNote(note));
  }

  /** How a page of this request begins. */
  Explorer.Start start(Recording whole) {
    String carried =
        option("focus", slice.focus())
            + option("trace", slice.traceId())
            + option("root-span", slice.rootSpan())
            + (slice.slowerThanNanos() == 0
                ? ""
                : " " + SLOWER_THAN + "=" + slice.slowerThanNanos() / 1_000 + "us")
            + option(APP, application);
    return new Explorer.Start(
        has("threads"), has(HOLDERS), has(IDLE), sliceOf(whole), carried.strip());
  }

  private Slice sliceOf(Recording whole) {
    return has(HOLDERS) || format == OutputFormat.HTML ? slice.throughWaiters(whole) : slice;
  }

  /** The whole recording, with the owners of its code as this request takes them. */
  Recording settled(Recording recording) {
    Recording settled = Owners.settle(named(recording));
    boolean missed =
        !application.isEmpty()
            && settled.definitions().frames().stream().noneMatch(Code::isApplication);
    return missed
        ? settled.withHeader(
            settled
                .header()
                .withNote(
                    "No method of the capture is in \""
                        + application
                        + "\", which the option app names."))
        : settled;
  }

  private Recording named(Recording recording) {
    return application.isEmpty()
        ? recording
        : recording.withHeader(
            recording.header().withProperties(Map.of(Header.APPLICATION, application)));
  }

  /** The page, and an archive that can be read again, keep both sides of a lock profile. */
  private Recording side(Recording recording) {
    if (has(HOLDERS)) {
      return format == OutputFormat.HTML ? recording : recording.holders();
    }
    boolean both =
        format == OutputFormat.HTML || (format == OutputFormat.OTF2 && !has("enter-leave"));
    return both || recording.showsHolders() ? recording : recording.waiters();
  }

  private void checkEvent(Event event) {
    if (slice.slowerThanNanos() > 0 && event == Event.SNAPSHOT) {
      throw new IllegalArgumentException(
          "The option slower-than is for a profile, since a dump does not know how long a wait has"
              + " lasted; take a wall profile");
    }
    if ((has(HOLDERS) || !slice.waiters().isEmpty()) && event != Event.LOCK) {
      throw new IllegalArgumentException(
          "The option "
              + (has(HOLDERS) ? HOLDERS : WAITERS)
              + " is for a lock profile, and this is "
              + event
              + "; leave it out");
    }
  }

  private static Slice slice(
      OutputFormat format,
      Set<String> options,
      Map<String, String> values,
      Map<String, List<String>> lists) {
    if (options.contains(IDLE) && options.contains(NO_IDLE)) {
      throw new IllegalArgumentException("The options idle and no-idle disagree; give one of them");
    }
    Slice.Idle idle = options.contains(NO_IDLE) ? Slice.Idle.DROPPED : Slice.Idle.KEPT;
    if (format == OutputFormat.TEXT && idle == Slice.Idle.KEPT && !options.contains(IDLE)) {
      idle = Slice.Idle.DROPPED_BY_DEFAULT;
    }
    idle = options.contains(IDLE) ? Slice.Idle.WANTED : idle;
    String trace = values.get("trace");
    Settings slow =
        Settings.empty().with(Map.of(SLOWER_THAN, values.getOrDefault(SLOWER_THAN, "")));
    return new Slice(
        TimeRange.parse(values.getOrDefault("from", ""), values.getOrDefault("to", "")),
        lists.getOrDefault(THREAD, List.of()),
        lists.getOrDefault(WAITERS, List.of()),
        trace == null ? "" : Slice.checkedTraceId(trace),
        values.getOrDefault("root-span", "").strip(),
        values.getOrDefault("focus", "").strip(),
        slow.duration(SLOWER_THAN, Duration.ZERO).toNanos(),
        idle);
  }

  private static List<String> globs(String list) {
    return Stream.of(list.split(",", -1)).map(String::strip).filter(g -> !g.isEmpty()).toList();
  }

  private static IllegalArgumentException unknown(
      String word, OutputFormat format, boolean afterThread) {
    String allowed =
        Stream.concat(format.options().stream(), FOR_EVERY_FORMAT.stream()).collect(joining(", "));
    return new IllegalArgumentException(
        "Unknown option \""
            + word
            + "\" for "
            + format
            + "; allowed: "
            + allowed
            + (afterThread ? ". Put a thread name that has spaces in quotes" : ""));
  }

  private static OutputFormat named(String name) {
    for (OutputFormat format : OutputFormat.values()) {
      if (format.toString().equals(name)) {
        return format;
      }
    }
    String allowed = Stream.of(OutputFormat.values()).map(String::valueOf).collect(joining(", "));
    throw new IllegalArgumentException("Unknown format \"" + name + "\"; allowed: " + allowed);
  }
}
