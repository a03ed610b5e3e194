package io.stackweave.internal.diagnosis;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Event;
import io.stackweave.internal.definitions.ClassOrigin;
import io.stackweave.internal.definitions.ClassOrigin.Owner;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.FrameKind;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Region;
import io.stackweave.internal.definitions.Samples;
import io.stackweave.internal.definitions.SourceCodeLocation;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.definitions.vitals.Counter;
import io.stackweave.internal.definitions.vitals.Mark;
import io.stackweave.internal.definitions.vitals.Vitals;
import io.stackweave.internal.diagnosis.evidence.Evidence;
import io.stackweave.internal.diagnosis.finding.Finding;
import io.stackweave.internal.diagnosis.finding.Kind;
import io.stackweave.internal.resident.account.MemoryAccount;
import io.stackweave.internal.resident.account.Part;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Evidence of ten seconds of a made-up JVM with two cores. Stacks are given leaf first. */
final class Scene {
  static final long MILLI = 1_000_000;
  static final long SECOND = 1000 * MILLI;
  static final long MB = 1 << 20;
  static final long START = 1_800_000_000L * SECOND;
  static final String REQUEST = "org.apache.catalina.connector.CoyoteAdapter.service";
  static final String TASK = "java.util.concurrent.ThreadPoolExecutor.runWorker";
  static final String READ = "sun.nio.ch.NioSocketImpl.read";

  private static final long LENGTH = 10 * SECOND;
  private static final long INTERVAL = 10 * MILLI;

  private final Map<String, Capture> captures = new LinkedHashMap<>();
  private final Vitals.Builder vitals = new Vitals.Builder();
  private final Map<String, Integer> ids = new HashMap<>();
  private final List<MemoryAccount> accounts = new ArrayList<>();

  Scene() {
    counter(Counter.CORES_ALLOWED, 2000, 2000);
    capture(Event.WALL);
  }

  /** One capture of the scene. */
  final class Capture {
    private final Event event;
    private final Definitions.Builder definitions = new Definitions.Builder();
    private final Map<String, Integer> locations = new HashMap<>();
    private final Samples samples = new Samples();
    final Map<String, String> properties = new HashMap<>();
    private long startNanos = START;

    private Capture(Event event) {
      this.event = event;
    }

    Capture at(long millis) {
      startNanos = START + millis * MILLI;
      return this;
    }

    Capture add(Location thread, long millis, long weight, ThreadState state, List<Frame> stack) {
      int location =
          locations.computeIfAbsent(thread.name(), first -> definitions.location(thread));
      samples.append(START + millis * MILLI, location, definitions.stack(stack), weight, state);
      return this;
    }

    private Recording build() {
      boolean dump = event == Event.SNAPSHOT;
      InterruptGenerator generator = new InterruptGenerator(event, dump ? 0 : INTERVAL);
      Header header =
          new Header(
              1,
              generator,
              startNanos,
              dump ? 0 : LENGTH,
              0,
              -1,
              "",
              List.of(),
              "box",
              42,
              "VM",
              properties);
      return new Recording(
          header, definitions.build(), samples, event == Event.WALL ? vitals.build() : Vitals.NONE);
    }
  }

  Capture capture(Event event) {
    return capture(event, 0);
  }

  Capture capture(Event event, int number) {
    return captures.computeIfAbsent(event + " " + number, first -> new Capture(event));
  }

  Location thread(String name) {
    int id = ids.computeIfAbsent(name, first -> 100 + ids.size());
    return new Location(name, id, id, false, 5, -1, Map.of());
  }

  /** Threads named {@code pool-1} and so on wait again and again, for so long each time. */
  Scene waits(String pool, int threads, long eachMillis, ThreadState state, String... stack) {
    for (int thread = 1; thread <= threads; thread++) {
      for (long at = 0; at + eachMillis <= 10_000; at += eachMillis) {
        capture(Event.WALL)
            .add(thread(pool + "-" + thread), at, eachMillis / 10, state, frames(stack));
      }
    }
    return this;
  }

  Scene runs(String thread, double cores, String... stack) {
    for (int i = 0; i < 100; i++) {
      capture(Event.CPU)
          .add(
              thread(thread),
              100L * i,
              Math.round(10 * cores),
              ThreadState.RUNNABLE,
              frames(stack));
    }
    return this;
  }

  Scene counts(Event event, long weight, String... stack) {
    capture(event).add(thread("worker"), 1, weight, ThreadState.RUNNABLE, frames(stack));
    return this;
  }

  Scene dumped(String thread, Map<String, String> properties, ThreadState state, String... stack) {
    capture(Event.SNAPSHOT)
        .add(thread(thread).withProperties(properties), 0, 1, state, frames(stack));
    return this;
  }

  /** The values lie evenly over the scene, and the counter goes straight from each to the next. */
  Scene counter(Counter counter, long... values) {
    int steps = 12 * (values.length - 1);
    for (int step = 0; step <= steps; step++) {
      long from = values[step / 12];
      long to = values[Math.min(values.length - 1, step / 12 + 1)];
      vitals.add(counter, START + LENGTH * step / steps, from + (to - from) * (step % 12) / 12);
    }
    return this;
  }

  Scene mark(Mark.Kind kind, long atMillis, long millis, long reachMillis) {
    long nanos = millis * MILLI;
    vitals.mark(new Mark(kind, START + atMillis * MILLI, nanos, nanos, 1, reachMillis * MILLI, ""));
    return this;
  }

  /** Accounts are five seconds apart. */
  Scene account(Map<Part, Long> parts, MemoryAccount.Container container) {
    Instant time = Instant.EPOCH.plusNanos(START).plusSeconds(5L * accounts.size());
    accounts.add(
        new MemoryAccount(
            "Process 42", 42, time, parts, 256 * MB, "glibc", 9, List.of(), container, List.of()));
    return this;
  }

  Evidence evidence() {
    Evidence.Builder seen = new Evidence.Builder();
    captures.values().forEach(capture -> seen.add(capture.build()));
    accounts.forEach(seen::add);
    return seen.build();
  }

  Assessment assess() {
    return Assessment.of(evidence());
  }

  List<Kind> troubles() {
    return assess().troubles().stream().map(Finding::kind).toList();
  }

  /** The first finding, which must be of this kind and more than a note. */
  Finding cause(Kind kind) {
    assertThat(troubles()).as("%s", assess().findings()).startsWith(kind);
    return assess().findings().get(0);
  }

  Set<Event> wanted() {
    return Assessment.wants(evidence());
  }

  /** What begins with {@code app} is the application's, and a name with no dot is native. */
  static List<Frame> frames(String... names) {
    return Stream.of(names).map(Scene::frame).toList();
  }

  private static Frame frame(String name) {
    Owner owner =
        name.startsWith("app.")
            ? Owner.APPLICATION
            : name.matches("(java|sun)\\..*") ? Owner.JDK : Owner.LIBRARY;
    boolean java = name.contains(".");
    return new Frame(
        new Region(name, name, null, java ? new ClassOrigin(owner, "") : ClassOrigin.UNKNOWN),
        java ? new SourceCodeLocation("Code.java", 7) : SourceCodeLocation.UNKNOWN,
        java ? FrameKind.COMPILED : FrameKind.NATIVE,
        false,
        -1,
        0,
        0);
  }
}
