package io.stackweave.agent.internal.input.jfr;

import static java.util.stream.Collectors.joining;

import io.stackweave.Event;
import io.stackweave.agent.internal.input.file.Input;
import io.stackweave.agent.internal.input.file.Weights;
import io.stackweave.agent.internal.input.jfr.parser.JfrFile;
import io.stackweave.agent.internal.input.jfr.parser.Values;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Samples;
import io.stackweave.internal.output.jfr.JfrWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;

/** Chooses one of a file's events, reads it from every chunk, and tells what else is there. */
final class JfrRecording {
  /** The first of them that a file has is the default. */
  private static final List<Event> PREFERRED =
      List.of(Event.CPU, Event.WALL, Event.ALLOC, Event.LOCK, Event.NATIVE_ALLOC);

  private static final Map<Event, Supplier<EventReader>> READERS =
      new EnumMap<>(
          Map.<Event, Supplier<EventReader>>of(
              Event.CPU, CpuSamples::new,
              Event.WALL, WallSamples::new,
              Event.ALLOC, Allocations::new,
              Event.LIVE, LiveObjects::new,
              Event.LOCK, LockWaits::new,
              Event.NATIVE_ALLOC, () -> new NativeBlocks(false),
              Event.NATIVE_LIVE, () -> new NativeBlocks(true)));

  /** The types that end in {@code Sample} and that a reader takes, or that are of no stack. */
  private static final Set<String> KNOWN_SAMPLES =
      Set.of(
          ExecutionSamples.TYPE,
          Allocations.SAMPLE,
          WallSamples.BATCHED,
          JfrWriter.COUNTED_SAMPLE,
          "jdk.CPUTimeSample",
          "jdk.NativeMethodSample",
          "profiler.ProcessSample");

  private static final int MOST_NAMED_TYPES = 5;
  private static final long LEAST_PAUSE_NANOS = 1_000_000_000;

  private final Input input;
  private final JfrFile file;
  private final boolean keepsTimes;
  private final List<Part> parts;
  private final List<Part> foreign;
  private final long startNanos;
  private final long durationNanos;

  JfrRecording(Input input, JfrFile file, boolean keepsTimes) {
    this.keepsTimes = keepsTimes;
    this.input = input;
    this.file = file;
    parts = Part.allOf(file.chunks());
    foreign = parts.stream().filter(part -> part.ownEvent.isEmpty()).toList();
    startNanos = parts.stream().mapToLong(part -> part.chunk.startNanos()).min().orElseThrow();
    durationNanos =
        parts.stream().mapToLong(part -> part.chunk.endNanos()).max().orElseThrow() - startNanos;
  }

  Recording read(Optional<Event> wanted) throws IOException {
    List<Event> present = present();
    if (present.isEmpty()) {
      throw input.fault(whyNoSamples());
    }
    Event event =
        wanted.orElse(
            PREFERRED.stream().filter(present::contains).findFirst().orElse(present.get(0)));
    if (!present.contains(event)) {
      throw new IllegalArgumentException(
          input.name()
              + " has no samples of "
              + event
              + "; it has: "
              + list(present)
              + (unread().isEmpty() ? "" : ". Stackweave does not read its " + unread()));
    }
    Profile profile = gather(event, false);
    if (profile.hasUnlikePeriods() && profile.interval() == 0) {
      profile = gather(event, true);
    }
    Samples samples = profile.finish(new Weights(input));
    return new Recording(
        header(event, profile, notes(event, profile, present)),
        profile.definitions.build(),
        samples,
        profile.vitals.vitals().between(startNanos, startNanos + durationNanos));
  }

  private List<Event> present() {
    List<Event> present = new ArrayList<>();
    for (Event event : Event.values()) {
      if (!own(event).isEmpty() || isInForeign(event)) {
        present.add(event);
      }
    }
    return present;
  }

  private boolean isInForeign(Event event) {
    Supplier<EventReader> reader = READERS.get(event);
    for (Part part : foreign) {
      if (reader != null && reader.get().isIn(part)) {
        return true;
      }
      // The first chunk is read first, and is often the only one.
      if (!part.equals(parts.get(0))) {
        part.chunk.release();
      }
    }
    return false;
  }

  private List<Part> own(Event event) {
    return parts.stream().filter(part -> part.ownEvent.equals(event.toString())).toList();
  }

  private Profile gather(Event event, boolean ignoresPeriods) {
    Profile profile =
        new Profile(event, new Timeline(startNanos, durationNanos, keepsTimes), ignoresPeriods);
    Supplier<EventReader> maker = READERS.get(event);
    EventReader reader = maker != null && isInForeign(event) ? maker.get() : null;
    if (reader != null) {
      reader.survey(foreign);
    }
    for (Part part : parts) {
      if (part.ownEvent.equals(event.toString())) {
        OwnCaptures.read(part, event, profile);
      } else if (part.ownEvent.isEmpty()) {
        profile.vitals.read(part);
        if (reader != null) {
          reader.read(part, profile);
        }
      }
      part.chunk.release();
      profile.endChunk();
    }
    return profile;
  }

  private Header header(Event event, Profile profile, List<String> notes) {
    Part first = parts.get(0);
    InterruptGenerator generator = new InterruptGenerator(event, profile.interval());
    long lost = profile.lost();
    if (first.ownEvent.isEmpty()) {
      return new Header(
          0, generator, startNanos, durationNanos, lost, -1, "", notes, "", first.pid, first.vm);
    }
    Values own = OwnCaptures.captureOf(first);
    return new Header(
        0,
        generator,
        startNanos,
        durationNanos,
        lost,
        parts.size() == 1 ? Math.max(-1, own.number("processCpuTime")) : -1,
        own.text("reason"),
        notes,
        own.text("host"),
        own.number("pid"),
        own.text("vm"),
        OwnCaptures.properties(own));
  }

  private List<String> notes(Event event, Profile profile, List<Event> present) {
    List<String> notes = new ArrayList<>();
    if (!profile.types.isEmpty()) {
      notes.add("From JFR's " + String.join(" and ", profile.types) + ".");
      if (profile.countsTicks() && profile.interval() == 0) {
        notes.add("The file does not tell the interval, so its samples are counted and not timed.");
      }
    }
    notes.addAll(profile.notes());
    if (profile.hasUnlikePeriods()) {
      notes.add("The samples have unlike periods, and are counted in the shortest.");
    }
    if (keepsTimes && profile.samples.grainNanos() > 0) {
      notes.add(
          String.format(
              Locale.ROOT,
              "The file has over a million samples, so their times are known only to %.2f s.",
              profile.samples.grainNanos() / 1e9));
    }
    long pauses = durationNanos - recordedNanos();
    if (pauses > LEAST_PAUSE_NANOS) {
      notes.add(
          String.format(
              Locale.ROOT,
              "The file joins several recordings, and its duration has the %.0f s between them.",
              pauses / 1e9));
    }
    file.skipped().forEach(what -> notes.add(input.skipped(what)));
    List<Event> others = present.stream().filter(other -> other != event).toList();
    if (!others.isEmpty()) {
      notes.add("The file also has " + list(others) + "; --event chooses.");
    }
    if (!unread().isEmpty()) {
      notes.add("Stackweave does not read the file's " + unread() + ".");
    }
    return notes;
  }

  private long recordedNanos() {
    long nanos = 0;
    long end = startNanos;
    for (Part part :
        parts.stream().sorted(Comparator.comparing(each -> each.chunk.startNanos())).toList()) {
      nanos += Math.max(0, part.chunk.endNanos() - Math.max(end, part.chunk.startNanos()));
      end = Math.max(end, part.chunk.endNanos());
    }
    return nanos;
  }

  private String whyNoSamples() {
    if (!unread().isEmpty()) {
      return "Stackweave does not read the JFR file's "
          + unread()
          + "; record CPU time, wall time, allocations or locks";
    }
    Map<String, Long> counts = new TreeMap<>();
    parts.forEach(
        part -> part.chunk.counts().forEach((type, n) -> counts.merge(type, n, Long::sum)));
    return "the JFR file has no samples of CPU, allocations or locks"
        + (counts.isEmpty() ? "" : ", but " + commonest(counts))
        + file.skipped().stream().map(what -> ". Left out: " + what).collect(joining())
        + "; record with settings=profile";
  }

  /** The samples of events that we have no word for, or empty. */
  private String unread() {
    Map<String, Long> counts = new TreeMap<>();
    for (Part part : parts) {
      String other = ExecutionSamples.otherEvent(part);
      boolean later =
          !part.ownEvent.isEmpty()
              && List.of(Event.values()).stream()
                  .noneMatch(e -> e.toString().equals(part.ownEvent));
      if (later) {
        counts.merge("captures of " + part.ownEvent, 1L, Long::sum);
      } else if (!other.isEmpty()) {
        counts.merge("samples of " + other, part.chunk.count(ExecutionSamples.TYPE), Long::sum);
      }
      part.chunk
          .counts()
          .forEach(
              (type, count) -> {
                if (type.endsWith("Sample") && !KNOWN_SAMPLES.contains(type)) {
                  counts.merge(type, count, Long::sum);
                }
              });
    }
    return commonest(counts);
  }

  private static String commonest(Map<String, Long> counts) {
    return counts.entrySet().stream()
            .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
            .limit(MOST_NAMED_TYPES)
            .map(count -> String.format(Locale.ROOT, "%s (%,d)", count.getKey(), count.getValue()))
            .collect(joining(", "))
        + (counts.size() > MOST_NAMED_TYPES ? " and others" : "");
  }

  private static String list(List<Event> events) {
    return events.stream().map(String::valueOf).collect(joining(", "));
  }
}
