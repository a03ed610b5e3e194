package io.stackweave.agent.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.stackweave.agent.AgentJar;
import io.stackweave.agent.internal.input.Inputs;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.vitals.Counter;
import io.stackweave.internal.definitions.vitals.Mark;
import io.stackweave.internal.definitions.vitals.Vitals;
import io.stackweave.testing.Child;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.Oracles;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Vital signs by the command, against the collector's log, jcmd and JFR. */
class VitalsIT {
  private static final long MILLI = 1_000_000;
  private static final Pattern LOGGED =
      Pattern.compile("(?m)^\\[(\\d+)ms] GC\\(\\d+\\) (?:[yYO]: )?Pause .* ([\\d.]+)ms$");

  /** JDK 8 dates a pause by its start. */
  private static final Pattern LOGGED_BY_8 =
      Pattern.compile(
          "(?m)^(\\S+): [\\d.]+: \\[(?:Full GC|GC (?:\\(|pause|remark|cleanup)).* ([\\d.]+) secs]");

  @TempDir static Path classes;
  @TempDir Path folder;

  @BeforeAll
  static void compile() {
    Path source = AgentJar.path().resolveSibling("test-classes/hosts/Collecting.java");
    Command.of(Jdk.JDK17.tool("javac"), "--release", "8", "-d", classes, source).run();
  }

  @Test
  void aProfileHasEachPauseWithItsCauseAndADumpAgreesWithJcmd() throws Exception {
    try (Child host = host(Jdk.JDK17, 500_000, "-XX:+UseSerialGC", "-XX:+PerfDisableSharedMem")) {
      Path saved = folder.resolve("profile.json");
      try (Child command = launch("profile", pid(host), "-e", "wall", "-d", "5m", "-o", saved)) {
        awaitPacer(host);
        tell(host, "collect");
        tell(host, "dump");
        command.process().toHandle().destroy();
        command.awaitExit();
      }
      Vitals vitals = Inputs.read(saved, Optional.empty()).vitals();
      assertThat(vitals.marks(Mark.Kind.GC))
          .extracting(Mark::detail, Mark::count)
          .containsExactly(tuple("full collection: System.gc()", 1L));
      assertThat(vitals.increase(Counter.GC_PAUSE_TIME)).hasValue(vitals.nanos(Mark.Kind.GC));
      assertThat(vitals.increase(Counter.FULL_COLLECTIONS)).hasValue(1);
      assertThat(vitals.marks(Mark.Kind.SAFEPOINT)).anyMatch(mark -> mark.stops() > 0);
      assertAgreesWithJcmd(Jdk.JDK17, host);
    }
  }

  @Test
  void aJvmWithoutCountersSaysSoAndStillHasTheKernels() throws Exception {
    try (Child host = host(Jdk.JDK17, 10, "-XX:-UsePerfData")) {
      Recording dump = take("dump", pid(host), "--outside");
      assertThat(dump.header().notes()).anyMatch(note -> note.contains("-XX:-UsePerfData"));
      assertThat(dump.vitals().counters())
          .containsKeys(
              Counter.RESIDENT, Counter.HEAP_USED, Counter.DESCRIPTORS, Counter.CODE_CACHE_USED)
          .doesNotContainKeys(Counter.SAFEPOINTS, Counter.CLASSES_LOADED);
    }
  }

  @Test
  void jfrsPausesAreRead() throws Exception {
    Path file = folder.resolve("own.jfr");
    String jfr = "-XX:StartFlightRecording=settings=profile,filename=" + file;
    try (Child host = host(Jdk.JDK17, 500_000, "-XX:+UseG1GC", jfr)) {
      tell(host, "collect");
      tell(host, "dump");
      host.process().getOutputStream().close();
      host.awaitSuccess();
    }
    Recording read = Inputs.read(file, Optional.empty());
    String printed =
        Command.of(Jdk.JDK17.tool("jfr"), "print", "--json", "--events", "jdk.GCPhasePause", file)
            .run();
    assertThat(read.vitals().marks(Mark.Kind.GC).stream().map(Mark::durationNanos).sorted())
        .zipSatisfy(
            Pattern.compile("\"duration\": \"(PT.*S)\"")
                .matcher(printed)
                .results()
                .map(found -> Duration.parse(found.group(1)).toNanos())
                .sorted()
                .toList(),
            (ours, theirs) -> assertThat(ours).isCloseTo(theirs, within(1000L)));
    assertThat(read.vitals().marks())
        .extracting(Mark::detail)
        .contains("full collection: System.gc()", "ThreadDump");
    assertThat(read.vitals().last(Counter.HEAP_MAX)).hasValue(400L << 20);
    assertThat(read.vitals().last(Counter.HEAP_AFTER_GC).orElseThrow()).isGreaterThan(500_000 * 24);
  }

  @Tag("matrix")
  @ParameterizedTest
  @CsvSource({
    "JDK8, G1",
    "JDK8, Parallel",
    "JDK8, Serial",
    "JDK17, G1",
    "JDK17, Parallel",
    "JDK17, Serial",
    "JDK17, Z",
    "JDK17, Shenandoah",
    "JDK25, G1",
    "JDK25, Parallel",
    "JDK25, Serial",
    "JDK25, Z"
  })
  void pausesAgreeWithTheCollectorsLog(Jdk jdk, String collector) throws Exception {
    Path log = folder.resolve("gc.log");
    List<String> flags = new ArrayList<>(List.of("-XX:+Use" + collector + "GC"));
    flags.addAll(
        jdk == Jdk.JDK8
            ? List.of("-Xloggc:" + log, "-XX:+PrintGCDateStamps")
            : List.of("-Xlog:gc,gc+phases:" + log + ":timemillis"));
    Path saved = folder.resolve("profile.otf2.zip");
    try (Child host = host(jdk, 2_000_000, flags.toArray())) {
      try (Child command = launch("profile", pid(host), "-e", "wall", "-d", "3s", "-o", saved)) {
        awaitPacer(host);
        tell(host, "churn");
        for (int round = 0; round < 3; round++) {
          Thread.sleep(400);
          tell(host, "collect " + round);
        }
        command.awaitSuccess();
      }
      assertAgreesWithJcmd(jdk, host);
    }
    Recording profile = Inputs.read(saved, Optional.empty());
    Header header = profile.header();
    List<Mark> logged =
        logged(jdk, Files.readString(log))
            .between(header.startNanos(), header.startNanos() + header.durationNanos())
            .marks();
    long total = logged.stream().mapToLong(Mark::durationNanos).sum();
    List<Mark> marks = profile.vitals().marks(Mark.Kind.GC);
    List<Mark> longOnes = logged.stream().filter(one -> one.durationNanos() > 50 * MILLI).toList();
    List<Mark> missed =
        longOnes.stream().filter(one -> marks.stream().noneMatch(mark -> is(mark, one))).toList();
    System.out.printf(
        Locale.ROOT,
        "%s %s: %.3f ms in marks, %.3f ms in %d logged pauses; %d of %d long ones are missed%n",
        jdk,
        collector,
        profile.vitals().nanos(Mark.Kind.GC) / 1e6,
        total / 1e6,
        logged.size(),
        missed.size(),
        longOnes.size());
    assertThat(missed).as("%s", marks).isEmpty();
    if (collector.equals("Z") || collector.equals("Shenandoah")) {
      // Their logs time pauses of microseconds between other points, as the manual says.
      assertThat(marks.stream().mapToLong(Mark::count).sum())
          .isCloseTo(logged.size(), withinPercentage(10));
    } else {
      assertThat(profile.vitals().nanos(Mark.Kind.GC)).isCloseTo(total, withinPercentage(10));
    }
  }

  @Tag("matrix")
  @ParameterizedTest
  @CsvSource({"JDK8", "JDK17", "JDK25"})
  void aCoreHasTheHeapsFigures(Jdk jdk) throws Exception {
    try (Child host = host(jdk, 500_000, "-XX:+UseSerialGC", "-XX:+PerfDisableSharedMem")) {
      Vitals live = take("dump", pid(host), "--outside").vitals();
      Command.of(Oracles.program("gcore"), "-o", folder.resolve("core"), pid(host)).run();
      Vitals dead = take("dump", folder.resolve("core." + pid(host))).vitals();
      for (Counter counter :
          List.of(
              Counter.HEAP_AFTER_GC,
              Counter.HEAP_MAX,
              Counter.FULL_COLLECTIONS,
              Counter.CLASSES_LOADED)) {
        assertThat(dead.last(counter)).isPresent().isEqualTo(live.last(counter));
      }
      assertThat(dead.counters()).doesNotContainKey(Counter.RESIDENT);
    }
  }

  @Tag("matrix")
  @Test
  void aDumpOfAJvmThatHardlyStopsCollectingKnowsItsThreads() throws Exception {
    try (Child host = host(Jdk.JDK17, 3_000_000, "-XX:+UseSerialGC")) {
      tell(host, "spiral");
      for (int round = 0; round < 6; round++) {
        assertThat(take("dump", pid(host)).definitions().locations())
            .anyMatch(thread -> thread.name().equals("main") && thread.javaId() == 1);
      }
    }
  }

  private static boolean is(Mark mark, Mark logged) {
    return mark.count() == 1
        && Math.abs(mark.durationNanos() - logged.durationNanos()) < logged.durationNanos() / 10
        && mark.startNanos() < logged.endNanos()
        && logged.startNanos() < mark.endNanos();
  }

  private static Vitals logged(Jdk jdk, String log) {
    Vitals.Builder pauses = new Vitals.Builder();
    DateTimeFormatter stamp = DateTimeFormatter.ofPattern("yyyy-MM-dd'T'HH:mm:ss.SSSZ");
    for (Matcher line = (jdk == Jdk.JDK8 ? LOGGED_BY_8 : LOGGED).matcher(log); line.find(); ) {
      long nanos = Math.round(Double.parseDouble(line.group(2)) * (jdk == Jdk.JDK8 ? 1e9 : 1e6));
      long start =
          jdk == Jdk.JDK8
              ? OffsetDateTime.parse(line.group(1), stamp).toInstant().toEpochMilli() * MILLI
              : Long.parseLong(line.group(1)) * MILLI - nanos;
      pauses.mark(Mark.of(Mark.Kind.GC, start, nanos, ""));
    }
    return pauses.build();
  }

  /** Both are read from places that the VM's tables do not name. */
  private void assertAgreesWithJcmd(Jdk jdk, Child host) throws IOException {
    Vitals dump = take("dump", pid(host), "--outside").vitals();
    assertThat(dump.last(Counter.HEAP_MAX)).hasValue(400L << 20);
    assertThat(dump.last(Counter.HEAP_AFTER_GC).orElseThrow()).isBetween(500_000L * 24, 400L << 20);
    assertThat(dump.last(Counter.COMPILER_STOPPED)).hasValue(0);
    assertThat(dump.last(Counter.CODE_CACHE_FULL)).hasValue(0);
    assertThat(dump.counters().values()).allMatch(series -> series.size() == 1);
    if (jdk != Jdk.JDK8) {
      long code = kilobytes(jdk, host, "Compiler.codecache", "(?m)^CodeHeap.* used=(\\d+)Kb");
      assertThat(dump.last(Counter.CODE_CACHE_USED).orElseThrow() >> 10)
          .isCloseTo(code, withinPercentage(10));
      long meta =
          kilobytes(
              jdk,
              host,
              "VM.metaspace basic scale=K",
              "Both: .*?([\\d]+)\\.\\d+ KB \\([^)]*\\) used|Both: +(\\d+)\\.\\d+ KB used");
      assertThat(dump.last(Counter.METASPACE_USED).orElseThrow() >> 10)
          .isCloseTo(meta, withinPercentage(10));
    }
  }

  private static long kilobytes(Jdk jdk, Child host, String command, String regex) {
    return Pattern.compile(regex)
        .matcher(Command.of(jdk.tool("jcmd"), pid(host), command).run())
        .results()
        .mapToLong(
            found -> Long.parseLong(found.group(1) != null ? found.group(1) : found.group(2)))
        .sum();
  }

  private Child host(Jdk jdk, int arrays, Object... flags) {
    return AgentJar.ready(
        jdk.java("-Xmx400m", "-cp", classes).with(flags).with("Collecting", arrays));
  }

  private Recording take(Object... arguments) throws IOException {
    Path saved = Files.createTempDirectory(folder, "taken").resolve("capture.json");
    PlainHost.launcher(arguments).with("-o", saved).run();
    return Inputs.read(saved, Optional.empty());
  }

  private static Child launch(Object... arguments) {
    return PlainHost.launcher(arguments).start();
  }

  private static long pid(Child host) {
    return host.process().pid();
  }

  private static void awaitPacer(Child host) throws IOException, InterruptedException {
    for (int tries = 0; !PlainHost.traces(pid(host)).contains("stackweave-pace"); tries++) {
      assertThat(tries).as("looks for the start of the profile").isLessThan(2400);
      Thread.sleep(50);
    }
  }

  private static void tell(Child host, String line) throws IOException {
    host.process().getOutputStream().write((line + "\n").getBytes(StandardCharsets.UTF_8));
    host.process().getOutputStream().flush();
    host.awaitOutput("did " + line);
  }
}
