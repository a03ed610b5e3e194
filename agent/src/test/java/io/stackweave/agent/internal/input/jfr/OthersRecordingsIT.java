package io.stackweave.agent.internal.input.jfr;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.stackweave.Event;
import io.stackweave.agent.internal.input.Inputs;
import io.stackweave.agent.internal.input.Programs;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.output.OutputFormat;
import io.stackweave.internal.output.RecordedCapture;
import io.stackweave.testing.Child;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.Oracles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The JDK and async-profiler record a program that counts its own work. */
@Tag("slow")
class OthersRecordingsIT {
  private static final String SETTINGS =
      """
      <configuration version="2.0">
        <event name="jdk.ActiveSetting">ON</event>
        <event name="jdk.ThreadStart">ON</event>
        <event name="jdk.ExecutionSample">ON<setting name="period">10 ms</setting></event>
        <event name="jdk.CPUTimeSample">ON<setting name="throttle">20ms</setting></event>
        <event name="jdk.ObjectAllocationSample">ON<setting name="throttle">off</setting></event>
        <event name="jdk.JavaMonitorEnter">ON<setting name="threshold">1 ms</setting></event>
        <event name="jdk.ThreadPark">ON<setting name="threshold">1 ms</setting></event>
      </configuration>
      """
          .replace(
              "ON",
              "<setting name='enabled'>true</setting><setting name='stackTrace'>true</setting>");

  private static final Map<Event, String> PROFILER_OPTIONS =
      Map.of(
          Event.CPU, "event=itimer",
          Event.WALL, "wall=20ms",
          Event.ALLOC, "alloc=64k",
          Event.LIVE, "alloc=64k,live",
          Event.LOCK, "lock=1ms",
          Event.NATIVE_ALLOC, "nativemem=64k",
          Event.NATIVE_LIVE, "nativemem=64k");

  @TempDir static Path classes;
  @TempDir Path folder;

  /** By thread: what it did, and how many nanoseconds that took. */
  private final Map<String, long[]> counted = new HashMap<>();

  @BeforeAll
  static void compile() {
    Programs.compile("Counted", classes);
  }

  @ParameterizedTest
  @EnumSource(names = {"JDK11", "JDK17", "JDK25"})
  void theJdksTotalsAreThePrograms(Jdk jdk) throws IOException {
    Path file = folder.resolve("jdk.jfr");
    run(jdk, flightRecording(jdk) + ",filename=" + file);

    Recording cpu = read(file, Event.CPU);
    if (jdk == Jdk.JDK25) {
      assertThat(cpu.header().generator().interval()).isEqualTo(20_000_000);
      check(file, Event.CPU);
    } else {
      // This sampler goes by the clock, and misses periods on a busy machine.
      assertThat(cpu.count())
          .isEqualTo(
              RecordingFile.readAllEvents(file).stream()
                  .filter(event -> event.getEventType().getName().equals("jdk.ExecutionSample"))
                  .count());
      assertThat(total(cpu, "spin")).isBetween(amount("spin") / 4, nanos("spin") + 30_000_000);
    }
    check(file, Event.ALLOC);
    check(file, Event.LOCK);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> read(file, Event.LIVE))
        .withMessageContaining("it has: cpu, alloc, lock");
  }

  static Stream<Arguments> profilers() {
    List<Arguments> runs = new ArrayList<>();
    for (String version : List.of("3.0", "4.6")) {
      List<Event> events =
          PROFILER_OPTIONS.keySet().stream()
              .filter(event -> !version.equals("3.0") || !event.toString().startsWith("native"))
              .sorted()
              .toList();
      runs.add(arguments(Jdk.JDK17, version, events));
      // Version 3.0 is older than JDK 25, and crashes it.
      List<Jdk> jdks =
          version.equals("3.0")
              ? List.of(Jdk.JDK11, Jdk.JDK17)
              : List.of(Jdk.JDK11, Jdk.JDK17, Jdk.JDK25);
      for (Jdk jdk : Programs.FULL_MATRIX ? jdks : List.<Jdk>of()) {
        events.forEach(event -> runs.add(arguments(jdk, version, List.of(event))));
      }
    }
    return runs.stream();
  }

  @ParameterizedTest
  @MethodSource("profilers")
  void asyncProfilersTotalsAreThePrograms(Jdk jdk, String version, List<Event> events)
      throws IOException {
    Path file = folder.resolve("profiler.jfr");
    List<String> options = events.stream().map(PROFILER_OPTIONS::get).toList();
    run(jdk, profiler(version, String.join(",", options), file));

    for (Event event : events) {
      check(file, event);
    }
  }

  @Test
  void samplesOfAnotherEventAreNotTakenForCpuTime() {
    Path file = folder.resolve("calls.jfr");
    run(Jdk.JDK17, profiler("4.6", "event=Counted.tick", file));

    assertThatIOException()
        .isThrownBy(() -> Inputs.read(file, Optional.empty()))
        .withMessageContaining("does not read the JFR file's samples of Counted.tick");
  }

  @Test
  void whatAKilledJvmHadFlushedIsReadAlsoWhenCutOrJoined() throws Exception {
    Path repository = folder.resolve("repository");
    try (Child child =
        Jdk.JDK17
            .java(flightRecording(Jdk.JDK17), "-XX:FlightRecorderOptions=repository=" + repository)
            .with("-XX:-UsePerfData", "-cp", classes, "Counted", "for ever")
            .start()) {
      child.awaitOutput("Started recording");
      for (int tries = 0; flushed(repository) < 100; tries++) {
        assertThat(tries).isLessThan(600);
        Thread.sleep(100);
      }
    }
    Path file = chunkIn(repository);
    Recording killed = read(file, Event.CPU);
    assertThat(total(killed, "main")).isGreaterThan(500_000_000);
    assertThat(killed.header().notes()).anyMatch(note -> note.contains("had not yet flushed"));

    byte[] bytes = Files.readAllBytes(file);
    Path twice = Files.write(folder.resolve("twice"), bytes);
    Files.write(twice, bytes, StandardOpenOption.APPEND);
    assertThat(read(twice, Event.CPU).count()).isEqualTo(2 * killed.count());

    Path cut = Files.write(folder.resolve("cut"), Arrays.copyOf(bytes, bytes.length - 3));
    assertThat(read(cut, Event.CPU).count()).isGreaterThanOrEqualTo(killed.count());
  }

  @Test
  void aThreadsFirstSampleDoesNotBringInWhatCameBeforeTheRecording() throws IOException {
    Path file = folder.resolve("late.jfr");
    Jdk.JDK25.main(List.of("-Xmx64m"), LateRecording.class, file).run();

    Recording alloc = read(file, Event.ALLOC);
    assertThat(total(alloc, "main")).isBetween(70L << 20, 130L << 20);
    assertThat(alloc.header().notes()).anyMatch(note -> note.startsWith("The first samples of"));
    assertThat(alloc.header().generator().interval()).isZero();
  }

  /** Allocates 1 GB before its recording, and 100 MB during it. */
  static final class LateRecording {
    static volatile Object garbage;

    public static void main(String[] args) throws IOException {
      allocate(1024);
      try (jdk.jfr.Recording recording = new jdk.jfr.Recording()) {
        recording.enable("jdk.ObjectAllocationSample").with("throttle", "off");
        recording.start();
        allocate(100);
        recording.stop();
        recording.dump(Path.of(args[0]));
      }
    }

    private static void allocate(int megabytes) {
      for (int i = 0; i < megabytes << 10; i++) {
        garbage = new byte[1008];
      }
    }

    private LateRecording() {}
  }

  private void check(Path file, Event event) throws IOException {
    Recording recording = read(file, event);
    switch (event) {
      case CPU -> {
        near(recording, "spin", 0.35);
        assertThat(total(recording, "rest")).isLessThan(100_000_000);
      }
      case WALL -> {
        assertThat(total(recording, "rest")).isBetween(amount("rest") / 2, nanos("rest") * 3 / 2);
        assertThat(total(recording, "spin")).isBetween(amount("spin") / 2, nanos("spin") * 3 / 2);
      }
      case ALLOC -> near(recording, "drop", 0.15);
      case LIVE -> {
        near(recording, "keep", 0.3);
        assertThat(total(recording, "drop")).isLessThan(1 << 20);
      }
      case LOCK -> {
        for (String thread : List.of("monitor", "lock")) {
          assertThat(total(recording, thread))
              .isBetween(amount(thread) * 2 / 3, nanos(thread) * 11 / 10);
        }
      }
      case NATIVE_ALLOC -> near(recording, "drop-native", 0.15);
      default -> {
        near(recording, "keep-native", 0.15);
        assertThat(total(recording, "drop-native")).isLessThan(1 << 20);
      }
    }
    for (OutputFormat format : OutputFormat.values()) {
      assertThat(new RecordedCapture(recording).toBytes(format.toString())).isNotEmpty();
    }
  }

  private void near(Recording recording, String thread, double share) {
    double ratio = (double) total(recording, thread) / amount(thread);
    assertThat(ratio)
        .as(recording.header().event() + " of " + thread)
        .isBetween(1 - share, 1 + share);
  }

  private long amount(String thread) {
    return counted.get(thread)[0];
  }

  private long nanos(String thread) {
    return counted.get(thread)[1];
  }

  /** In nanoseconds or bytes. */
  private static long total(Recording recording, String thread) {
    return recording.samples().stream()
            .filter(
                s -> recording.definitions().locations().get(s.location()).name().equals(thread))
            .mapToLong(Sample::weight)
            .sum()
        * Math.max(1, recording.header().generator().periodNanos());
  }

  private void run(Jdk jdk, String recorder) {
    for (String line : jdk.java(recorder, "-cp", classes, "Counted").run().lines().toList()) {
      if (line.matches("\\S+ \\d+ \\d+")) {
        String[] words = line.split(" ", -1);
        counted.put(words[0], new long[] {Long.parseLong(words[1]), Long.parseLong(words[2])});
      }
    }
  }

  private String flightRecording(Jdk jdk) throws IOException {
    // JDK 11 has only the TLAB events.
    String settings =
        jdk == Jdk.JDK11 ? SETTINGS.replace("AllocationSample", "AllocationInNewTLAB") : SETTINGS;
    return "-XX:StartFlightRecording=settings="
        + Files.writeString(folder.resolve("t.jfc"), settings);
  }

  private static String profiler(String version, String options, Path file) {
    String platform = System.getProperty("os.arch").equals("amd64") ? "linux-x64" : "linux-arm64";
    Path library =
        Oracles.projectRoot().resolve("agent/target/async-profiler/" + version + "/" + platform);
    return "-agentpath:" + library + "/libasyncProfiler.so=start," + options + ",file=" + file;
  }

  private static long flushed(Path repository) {
    try {
      return read(chunkIn(repository), Event.CPU).count();
    } catch (IOException | IllegalArgumentException notYet) {
      return 0;
    }
  }

  private static Path chunkIn(Path repository) throws IOException {
    try (Stream<Path> files = Files.walk(repository)) {
      return files.filter(file -> file.toString().endsWith(".jfr")).findFirst().orElseThrow();
    }
  }

  private static Recording read(Path file, Event event) throws IOException {
    return Inputs.read(file, Optional.of(event));
  }
}
