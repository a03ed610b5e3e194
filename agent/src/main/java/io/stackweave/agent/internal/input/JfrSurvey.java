package io.stackweave.agent.internal.input;

import static java.util.stream.Collectors.joining;

import io.stackweave.Event;
import io.stackweave.Unit;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.output.jfr.JfrWriter;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.jspecify.annotations.Nullable;

/** A first pass over a JFR file: which kinds of samples it has, and what it says of itself. */
final class JfrSurvey {
  private static final String EXECUTION = "jdk.ExecutionSample";
  private static final String CPU_TIME = "jdk.CPUTimeSample";
  private static final String IN_NATIVE = "jdk.NativeMethodSample";
  private static final String WALL_CLOCK = "profiler.WallClockSample";
  private static final String ALLOCATION = "jdk.ObjectAllocationSample";
  private static final String MALLOC = "profiler.Malloc";
  private static final List<String> TLAB =
      List.of("jdk.ObjectAllocationInNewTLAB", "jdk.ObjectAllocationOutsideTLAB");
  private static final List<String> LOCKS =
      List.of("jdk.JavaMonitorEnter", "jdk.ThreadPark", "profiler.NativeLock");
  private static final Pattern PERIOD = Pattern.compile("(\\d{1,12}) ?(ns|us|ms|s)?");

  private final Set<String> types = new HashSet<>();

  /** By the event type's name, a space and the setting's name. */
  private final Map<String, String> settings = new HashMap<>();

  private @Nullable RecordedEvent capture;
  private @Nullable RecordedEvent jvm;
  private long startNanos = Long.MAX_VALUE;
  private long endNanos = Long.MIN_VALUE;

  JfrSurvey(Path path) throws IOException {
    readChunkHeaders(path);
    try (RecordingFile file = new RecordingFile(path)) {
      Map<Long, String> names = new HashMap<>();
      file.readEventTypes().forEach(type -> names.put(type.getId(), type.getName()));
      while (file.hasMoreEvents()) {
        RecordedEvent event = file.readEvent();
        String type = event.getEventType().getName();
        switch (type) {
          case JfrWriter.CAPTURE -> capture = event;
          case "jdk.JVMInformation" -> jvm = event;
          case "jdk.ActiveSetting" ->
              settings.put(
                  names.get(event.getLong("id")) + " " + event.getString("name"),
                  event.getString("value"));
          default -> {
            if (JfrSamples.counts(event)) {
              types.add(type);
            }
          }
        }
      }
    }
  }

  static String list(List<Event> events) {
    return events.stream().map(String::valueOf).collect(joining(", "));
  }

  /** What it can be read as; the first is the default. */
  List<Event> events() {
    if (capture != null) {
      String own = capture.getString("event");
      return Stream.of(Event.values()).filter(event -> event.toString().equals(own)).toList();
    }
    return Stream.of(Event.CPU, Event.WALL, Event.ALLOC, Event.LOCK, Event.NATIVE_ALLOC)
        .filter(event -> typesOf(event).stream().anyMatch(types::contains))
        .toList();
  }

  /** The JFR event types that make up one of our events. Two that overlap are never both taken. */
  List<String> typesOf(Event event) {
    // async-profiler's wall samples, in its older form.
    boolean executionIsWall = "wall".equals(settings.get("jdk.ActiveRecording event"));
    return switch (event) {
      case SNAPSHOT -> List.of(EXECUTION);
      case CPU -> {
        if (types.contains(EXECUTION)) {
          yield executionIsWall ? List.of() : List.of(EXECUTION);
        }
        yield List.of(CPU_TIME);
      }
      case WALL -> {
        if (types.contains(WALL_CLOCK)) {
          yield List.of(WALL_CLOCK);
        }
        boolean any = capture != null || executionIsWall || types.contains(IN_NATIVE);
        yield any ? List.of(EXECUTION, IN_NATIVE) : List.of();
      }
      case ALLOC, LIVE -> types.contains(ALLOCATION) ? List.of(ALLOCATION) : TLAB;
      case LOCK -> LOCKS;
      case NATIVE_ALLOC, NATIVE_LIVE -> List.of(MALLOC);
    };
  }

  boolean isOurs() {
    return capture != null;
  }

  boolean showsHolders() {
    return capture != null && capture.getBoolean("holders");
  }

  long startNanos() {
    return startNanos;
  }

  long endNanos() {
    return endNanos;
  }

  /** The mean weight stands in for an interval that the file does not tell. */
  Header header(Event event, long meanWeight) {
    long duration = endNanos - startNanos;
    if (capture != null) {
      return new Header(
          0,
          new InterruptGenerator(event, capture.getLong("interval")),
          startNanos,
          duration,
          capture.getLong("lost"),
          Math.max(-1, capture.getLong("processCpuTime")),
          capture.getString("reason"),
          capture.getString("notes").lines().toList(),
          capture.getString("host"),
          capture.getLong("pid"),
          capture.getString("vm"));
    }
    long interval = event.unit() == Unit.INTERVALS ? period(event) : meanWeight;
    long pid = jvm == null ? 0 : jvm.getLong("pid");
    String vm = jvm == null ? "" : Objects.requireNonNullElse(jvm.getString("jvmName"), "");
    InterruptGenerator generator = new InterruptGenerator(event, interval);
    return new Header(0, generator, startNanos, duration, 0, -1, "", notes(event), "", pid, vm);
  }

  private List<String> notes(Event event) {
    List<String> taken = typesOf(event).stream().filter(types::contains).toList();
    List<String> notes =
        new ArrayList<>(List.of("From JFR's " + String.join(" and ", taken) + "."));
    if (taken.contains(IN_NATIVE)) {
      notes.add("The JDK samples only a few threads each period, and none that waits in Java.");
    }
    if (event == Event.LOCK) {
      notes.add("JFR records only waits above its threshold, and only those that have ended.");
    }
    List<Event> others = events().stream().filter(other -> other != event).toList();
    if (!others.isEmpty()) {
      notes.add("The file also has " + list(others) + "; --event chooses.");
    }
    return notes;
  }

  /** In nanoseconds, or 0 if it is not told. */
  private long period(Event event) {
    String type = typesOf(event).get(0);
    return Stream.of(
            type + " period",
            type + " throttle",
            EXECUTION + (event == Event.WALL ? " wall" : " interval"),
            EXECUTION + " interval")
        .map(name -> PERIOD.matcher(Objects.requireNonNullElse(settings.get(name), "")))
        .filter(Matcher::matches)
        .mapToLong(period -> Long.parseLong(period.group(1)) * nanosOf(period.group(2)))
        .filter(nanos -> nanos > 0)
        .findFirst()
        .orElse(0);
  }

  private static long nanosOf(@Nullable String unit) {
    return unit == null ? 1 : (long) Math.pow(1000, List.of("ns", "us", "ms", "s").indexOf(unit));
  }

  /** The JDK's parser does not tell a recording's span, and waits for an unfinished chunk. */
  private void readChunkHeaders(Path path) throws IOException {
    try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "r")) {
      ByteBuffer header = ByteBuffer.allocate(68);
      for (long at = 0; at < file.length(); at += header.getLong(8)) {
        file.seek(at);
        file.readFully(header.array());
        long size = header.getLong(8);
        if (size <= header.capacity() || size > file.length() - at || header.get(64) != 0) {
          throw new IOException("the chunk at byte " + at + " is not complete");
        }
        startNanos = Math.min(startNanos, header.getLong(32));
        endNanos = Math.max(endNanos, header.getLong(32) + header.getLong(40));
      }
    }
  }
}
