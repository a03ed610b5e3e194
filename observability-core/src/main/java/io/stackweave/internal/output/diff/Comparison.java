package io.stackweave.internal.output.diff;

import static io.stackweave.internal.definitions.Definitions.NO_CONTEXT;

import io.stackweave.Event;
import io.stackweave.Unit;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.FrameKind;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Queue;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Region;
import io.stackweave.internal.definitions.Samples;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.output.analysis.Owners;
import io.stackweave.internal.output.analysis.Tally;
import io.stackweave.internal.output.text.Wording;
import io.stackweave.internal.output.waits.Backlog;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * Two captures in one call tree, with a scale for each that makes their weights comparable. Where
 * it can, that is a rate: then lengths and intervals may differ, and one function's growth does not
 * make the others shrink.
 */
public final class Comparison {
  /** A change of fewer standard deviations may be chance. */
  public static final int NOISE_DEVIATIONS = 3;

  /** What a lambda's or another hidden class's name owes to one run of the JVM. */
  private static final Pattern HIDDEN_CLASS_SUFFIX =
      Pattern.compile(
          "(?:(?<=\\$\\$Lambda)\\$\\d+)?[/+.]0x\\p{XDigit}{8,}(?:[./]\\d+)?(?=\\.|$)"
              + "|(?<=\\$\\$Lambda)\\$\\d+(?:[./]\\d+)?(?=\\.|$)");

  private static final double LEAST_BACKLOG = 0.1;
  private static final double MEGABYTE = 1 << 20;

  /**
   * One of the two.
   *
   * @param scale turns a weight into the comparison's unit
   * @param grain about the weight of one independent sample
   */
  public record Side(Recording recording, double scale, double grain) {
    /** What a reader of the comparison should know of it. */
    public List<String> notes() {
      return recording.header().notes();
    }

    /** Of a weight in the comparison's unit: n samples vary by about the root of n. */
    double variance(long weight) {
      return weight * grain * scale * scale;
    }
  }

  private final Event event;
  private final boolean inShares;
  private final boolean perRequest;
  private final Side before;
  private final Side after;
  private final List<List<Backlog>> queues;

  public Comparison(Recording before, Recording after) {
    this(before, after, true);
  }

  /** With {@code byRequests}, it compares one request's share if both know how many there were. */
  public Comparison(Recording before, Recording after, boolean byRequests) {
    event = before.header().event();
    if (event != after.header().event()) {
      throw new IllegalArgumentException(
          "Cannot compare "
              + event
              + " with "
              + after.header().event()
              + "; give two captures of the same event");
    }
    inShares = isRate() && !(hasRate(before.header()) && hasRate(after.header()));
    perRequest =
        byRequests
            && isRate()
            && !inShares
            && Throughput.requestsIn(before) > 0
            && Throughput.requestsIn(after) > 0;
    this.before = side(Queue.without(before));
    this.after = side(Queue.without(after));
    queues = List.of(Backlog.allOf(before), Backlog.allOf(after));
  }

  public Side before() {
    return before;
  }

  public Side after() {
    return after;
  }

  public boolean isPerRequest() {
    return perRequest;
  }

  /** What a reader should know before the rows. */
  public List<String> remarks() {
    List<String> remarks = new ArrayList<>(queues());
    if (isRate() && !inShares && !perRequest) {
      Throughput.warning(this).ifPresent(remarks::add);
    }
    return remarks;
  }

  /** A line for each pool that had a backlog. Their tasks are no part of the threads' weights. */
  private List<String> queues() {
    Map<String, double[]> lengths = new TreeMap<>();
    for (int side = 0; side < queues.size(); side++) {
      for (Backlog backlog : queues.get(side)) {
        lengths.computeIfAbsent(backlog.pool(), first -> new double[2])[side] = backlog.length();
      }
    }
    return lengths.entrySet().stream()
        .filter(pool -> Math.max(pool.getValue()[0], pool.getValue()[1]) >= LEAST_BACKLOG)
        .map(
            pool ->
                String.format(
                    Locale.ROOT,
                    "Tasks queued in \"%s\": %,.1f before, %,.1f after",
                    pool.getKey(),
                    pool.getValue()[0],
                    pool.getValue()[1]))
        .toList();
  }

  /** What the scaled weights are, as in {@code Milliseconds of cpu time per second}. */
  public String measure() {
    if (inShares) {
      return "Percent of each profile (a file does not tell its length or interval)";
    }
    return switch (event.unit()) {
      case THREADS -> "Threads";
      case DESCRIPTORS -> "Descriptors";
      case EVENTS -> "Events of " + event + " per " + per();
      case INTERVALS, NANOSECONDS -> "Milliseconds of " + event + " time per " + per();
      case BYTES -> "Megabytes of " + event + " memory" + (isRate() ? " per " + per() : "");
    };
  }

  /** The same in short, to follow a number. */
  public String unit() {
    if (inShares) {
      return "%";
    }
    return switch (event.unit()) {
      case THREADS, DESCRIPTORS -> event.unit().toString();
      case INTERVALS, NANOSECONDS -> "ms/" + perInShort();
      case EVENTS -> "events/" + perInShort();
      case BYTES -> isRate() ? "MB/" + perInShort() : "MB";
    };
  }

  /** Whether sampling alone could well have made two weights differ as they do. */
  public boolean isNoise(long weightBefore, long weightAfter) {
    double change = weightAfter * after.scale() - weightBefore * before.scale();
    double deviation = Math.sqrt(before.variance(weightBefore) + after.variance(weightAfter));
    return Math.abs(change) < NOISE_DEVIATIONS * deviation;
  }

  /** Both captures, with names that match across runs. Location 0 is before, and 1 is after. */
  public Recording merged() {
    Definitions.Builder definitions = new Definitions.Builder();
    Samples samples = new Samples();
    Header header = after.recording().header();
    for (String name : List.of("before", "after")) {
      int location = definitions.location(new Location(name, 0, 0, false, 0, -1, Map.of()));
      Side side = location == 0 ? before : after;
      Definitions own = side.recording().definitions();
      int[] frames = own.frames().stream().mapToInt(f -> definitions.frame(stable(f))).toArray();
      int[] contexts = new int[own.contextCount()];
      for (int context = 0; context < contexts.length; context++) {
        int parent = own.parent(context) == NO_CONTEXT ? NO_CONTEXT : contexts[own.parent(context)];
        contexts[context] = definitions.context(parent, frames[own.frameId(context)]);
      }
      Tally stacks = new Tally();
      side.recording().samples().forEach(s -> stacks.add(0, contexts[s.context()], s.weight()));
      for (int entry = 0; entry < stacks.size(); entry++) {
        samples.append(
            header.startNanos(),
            location,
            stacks.second(entry),
            stacks.weight(entry),
            ThreadState.UNKNOWN);
      }
    }
    // One capture may show what the other does not, such as that the main class is a server's.
    return Owners.settle(new Recording(header, definitions.build(), samples));
  }

  /** Such as {@code 383.5 in all, from 213 samples in 5.6 s, 0 lost}. */
  public String summary(Side side) {
    Header header = side.recording().header();
    long weight = side.recording().count();
    String text =
        String.format(
            Locale.ROOT, perRequest ? "%.3f in all" : "%.1f in all", weight * side.scale());
    if (event == Event.SNAPSHOT) {
      return text;
    }
    text += ", from " + Wording.amount(event, weight);
    if (header.durationNanos() == 0 || event == Event.RETAINED) {
      return text;
    }
    String lost =
        event.unit() == Unit.INTERVALS
            ? String.format(Locale.ROOT, "%,d", header.lost())
            : Wording.amount(event, header.lost());
    return text
        + String.format(Locale.ROOT, " in %.1f s, %s lost", header.durationNanos() / 1e9, lost)
        + (perRequest
            ? ", " + Wording.count(Math.round(Throughput.requestsIn(side.recording())), "request")
            : "");
  }

  private static Frame stable(Frame frame) {
    String name =
        frame.kind() == FrameKind.NATIVE
            ? frame.name()
            : HIDDEN_CLASS_SUFFIX.matcher(frame.name()).replaceAll("");
    Region region = new Region(name, name, frame.region().mapping(), frame.origin());
    return new Frame(region, frame.source(), frame.kind(), frame.inlined(), -1, 0, 0);
  }

  private String per() {
    return perRequest ? "request" : "second";
  }

  private String perInShort() {
    return perRequest ? "request" : "s";
  }

  private boolean isRate() {
    return event.unit() != Unit.THREADS
        && event != Event.FD_LIVE
        && event != Event.RETAINED
        && event != Event.LIVE
        && event != Event.NATIVE_LIVE;
  }

  private static boolean hasRate(Header header) {
    return header.durationNanos() > 0
        && (header.event().unit() != Unit.INTERVALS || header.generator().interval() > 0);
  }

  private Side side(Recording recording) {
    Header header = recording.header();
    double seconds = isRate() ? header.durationNanos() / 1e9 : 1;
    double divisor = perRequest ? Throughput.requestsIn(recording) : seconds;
    double scale =
        switch (event.unit()) {
          case THREADS, DESCRIPTORS -> 1;
          case INTERVALS, NANOSECONDS -> header.generator().periodNanos() / 1e6 / divisor;
          case EVENTS -> 1 / divisor;
          case BYTES -> 1 / MEGABYTE / divisor;
        };
    long interval = header.generator().interval();
    double grain =
        switch (event.unit()) {
          case THREADS, DESCRIPTORS -> 0;
          case INTERVALS -> 1;
          case BYTES, NANOSECONDS, EVENTS ->
              interval > 0
                  ? interval
                  : (double) recording.count() / Math.max(1, recording.samples().size());
        };
    return new Side(
        recording,
        inShares ? 100.0 / Math.max(1, recording.count()) : scale,
        // Retained sizes are counted, not sampled.
        event == Event.RETAINED ? 0 : grain);
  }
}
