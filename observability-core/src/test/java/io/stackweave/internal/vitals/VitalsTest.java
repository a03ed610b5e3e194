package io.stackweave.internal.vitals;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.stackweave.Capture;
import io.stackweave.CaptureOptions;
import io.stackweave.Event;
import io.stackweave.Settings;
import io.stackweave.Stackweave;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.definitions.vitals.Counter;
import io.stackweave.internal.definitions.vitals.Mark;
import io.stackweave.internal.definitions.vitals.Vitals;
import io.stackweave.internal.host.room.ProcessLimits;
import io.stackweave.internal.output.Examples;
import io.stackweave.internal.output.FormatRequest;
import io.stackweave.internal.output.ProfileBuilder;
import io.stackweave.internal.output.RecordedCapture;
import io.stackweave.internal.output.analysis.PausedStacks;
import io.stackweave.internal.output.text.VitalsWording;
import io.stackweave.internal.store.history.PeriodJoiner;
import io.stackweave.otf2.Otf2Archive;
import io.stackweave.testing.Jdk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VitalsTest {
  private static final long MILLI = 1_000_000, START = Examples.START;
  private static final Mark FULL =
      Mark.of(Mark.Kind.GC, START + 2000 * MILLI, 616 * MILLI, "full collection: System.gc()");

  @TempDir Path folder;

  @Test
  void anyNumberOfMarksKeepsItsTotalAndItsLongPauses() {
    Random random = new Random(1);
    Vitals.Builder builder = new Vitals.Builder();
    List<Mark> all = new ArrayList<>();
    for (int i = 0; i < 100_000; i++) {
      long nanos = i % 100 == 0 ? 60 * MILLI : random.nextLong(MILLI);
      all.add(Mark.of(i % 3 == 0 ? Mark.Kind.SAFEPOINT : Mark.Kind.GC, 70 * MILLI * i, nanos, ""));
      builder.mark(all.get(i)).add(Counter.RESIDENT, i * MILLI, i);
    }
    Vitals vitals = builder.build();

    assertThat(vitals.bytes()).isLessThan(1 << 20);
    assertThat(vitals.nanos(Mark.Kind.GC) + vitals.nanos(Mark.Kind.SAFEPOINT))
        .isEqualTo(all.stream().mapToLong(Mark::durationNanos).sum());
    assertThat(vitals.marks().stream().mapToLong(Mark::count).sum()).isEqualTo(all.size());
    assertThat(
            new HashSet<>(vitals.marks())
                .containsAll(all.stream().filter(m -> m.durationNanos() > MILLI).toList()))
        .isTrue();
    assertThat(vitals.increase(Counter.RESIDENT)).hasValue(99_999);
  }

  @Test
  void theReportBeginsWithWhatStandsOut() {
    assertThat(new RecordedCapture(profile()).render("text").lines().skip(2).limit(3))
        .containsExactly(
            "# Paused 5 times for 716 ms of 10 s, the longest 616 ms (full collection:"
                + " System.gc())",
            "# The heap after collection is nearly full: 50 MB -> 95 MB of 100 MB",
            "# Vitals: heap after collection 50 MB -> 95 MB of 100 MB");
  }

  @Test
  void anArchiveAndJoinedPeriodsKeepThem() throws IOException {
    Path archive = new RecordedCapture(profile()).save("otf2", folder);
    assertThat(RecordedCapture.recordingOf(Otf2Archive.readCapture(archive)).vitals())
        .isEqualTo(profile().vitals());

    PeriodJoiner joiner = new PeriodJoiner(START);
    joiner.add(part("to=5s"));
    joiner.add(part("from=5s"));
    assertThat(joiner.finish(1, "").vitals()).isEqualTo(profile().vitals());
  }

  @Test
  void aSliceHasItsPartOfAPause() {
    Vitals part = part("from=2.5s to=4s").vitals();
    assertThat(part.nanos(Mark.Kind.GC)).isEqualTo(116 * MILLI);
    assertThat(part.last(Counter.HEAP_AFTER_GC)).hasValue(70L << 20);
    assertThat(part("thread=worker").vitals()).isEqualTo(profile().vitals());
  }

  @Test
  void aRangeMayBeGivenByTheClock() {
    Instant start = Instant.EPOCH.plusNanos(START);
    LocalTime from = LocalTime.ofInstant(start.plusSeconds(2), ZoneId.systemDefault());
    LocalTime to = LocalTime.ofInstant(start.plusSeconds(4), ZoneId.of("+09:00"));

    assertThat(part("from=" + from + " to=" + to + "+09:00")).isEqualTo(part("from=2s to=4s"));
    assertThat(part("from=" + start.minusSeconds(60) + " to=4s")).isEqualTo(part("to=4s"));
    assertThatThrownBy(() -> part("from=" + from.plusHours(1)))
        .hasMessageContaining("no part in the capture, which ran from");
    assertThatThrownBy(() -> part("to=25:00"))
        .hasMessageContaining("give one such as 5s, 09:48:00");
  }

  @Test
  void aPauseTakesTheTimeOfTheThreadsThatItHeldAndOfNoOthers() {
    Recording wall =
        new ProfileBuilder(Event.WALL, 10_000)
            .add(
                "held",
                1000,
                1,
                ThreadState.RUNNABLE,
                inVm("InterpreterRuntime::ldc", "app.A.innocent"))
            .add(
                "held",
                2005,
                61,
                ThreadState.RUNNABLE,
                inVm("SafepointSynchronize::block", "app.A.innocent"))
            .add(
                "allocating",
                2001,
                60,
                ThreadState.WAITING,
                inVm("libjvm.so+0x12", "app.A.innocent"))
            .add("asleep", 1000, 300, ThreadState.TIMED_WAITING, inVm("JVM_Sleep", "app.A.nap"))
            .add("asking", 2000, 61, ThreadState.RUNNABLE, inVm("JVM_GC", "java.lang.Runtime.gc"))
            .add("running", 2002, 2, "app.A.countedLoop")
            .build()
            .withVitals(new Vitals.Builder().mark(FULL).build());

    assertThat(new RecordedCapture(PausedStacks.apply(wall)).render("collapsed").lines())
        .map(line -> line.replaceFirst(".*call_stub;", ""))
        .containsExactlyInAnyOrder(
            "[pause: full collection] 121",
            "app.A.innocent;InterpreterRuntime::ldc 1",
            "app.A.nap;JVM_Sleep 300",
            "java.lang.Runtime.gc;JVM_GC 61",
            "app.A.countedLoop 2");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void aContainersLimitsAndThrottlingAreRead(int version) throws IOException {
    write("status", "VmRSS:\t 2048 kB\nCpus_allowed_list:\t0-7\n");
    write("stat", "7 (a b) S 0 0 0 0 0 0 0 0 0 0 150 25 0");
    write("limits", "Max open files            1024                 4096                 files");
    write("cgroup", version == 1 ? "2:memory:/pod\n1:cpu,cpuacct:/pod" : "0::/pod");
    String cpu = "root/sys/fs/cgroup/" + (version == 1 ? "cpu,cpuacct/pod/" : "pod/");
    String memory = "root/sys/fs/cgroup/" + (version == 1 ? "memory/pod/" : "pod/");
    if (version == 1) {
      write(cpu + "cpu.cfs_quota_us", "150000");
      write(cpu + "cpu.cfs_period_us", "100000");
    } else {
      write(cpu + "cpu.max", "150000 100000");
    }
    write(memory + (version == 1 ? "memory.limit_in_bytes" : "memory.max"), "9000");
    write(memory + (version == 1 ? "memory.usage_in_bytes" : "memory.current"), "8000");
    write(memory + "memory.stat", (version == 1 ? "total_" : "") + "inactive_file 500");
    String stat =
        "nr_periods %d\nnr_throttled %d\n"
            + (version == 1 ? "throttled_time %d000" : "throttled_usec %d");
    write(cpu + "cpu.stat", stat.formatted(10, 1, 5_000));

    long start = System.nanoTime();
    VitalSigns signs = VitalSigns.ofProcess(null, ProcessLimits.of(folder));
    VitalsLog log = signs.open(VitalsLog.Use.PROFILE);
    write(cpu + "cpu.stat", stat.formatted(110, 41, 25_005_000));
    signs.close(log);
    Recording recording = log.addTo(new ProfileBuilder(Event.CPU, 600_000).build(), start);

    Vitals vitals = recording.vitals();
    assertThat(vitals.last(Counter.CORES_ALLOWED)).hasValue(1500);
    assertThat(vitals.last(Counter.CONTAINER_MEMORY)).hasValue(7500);
    assertThat(vitals.last(Counter.CONTAINER_LIMIT)).hasValue(9000);
    assertThat(vitals.last(Counter.RESIDENT)).hasValue(2 << 20);
    assertThat(vitals.last(Counter.CPU_SYSTEM)).hasValue(250 * MILLI);
    assertThat(vitals.last(Counter.DESCRIPTOR_LIMIT)).hasValue(1024);
    assertThat(VitalsWording.alerts(recording))
        .containsExactly(
            "Throttled by its CPU quota in 40 of 100 periods for 25 s, summed over the cores");
  }

  @Test
  void insideTheApplicationAPauseIsMarkedThoughItStopsTheReaderToo() {
    assertThat(Jdk.JDK17.main(List.of("-XX:+UseG1GC"), Inside.class).run())
        .containsPattern(
            "profile: .*\"kind\":\"gc\"[^}]*\"detail\":\"full collection: System.gc\\(\\)\"")
        .containsPattern(
            "history: .*\"kind\":\"gc\"[^}]*\"detail\":\"full collection: System.gc\\(\\)\"")
        .containsPattern("# vitals: heap \\S+ .B of .* full collections 1");
  }

  static final class Inside {
    public static void main(String[] arguments) {
      try (Stackweave stackweave = Stackweave.open(Settings.empty())) {
        stackweave.startContinuous();
        long id =
            stackweave.start(CaptureOptions.of(Event.WALL).withDuration(Duration.ofMinutes(5)));
        // The walker takes requests in turn, so the profile has begun once this is answered.
        stackweave.snapshot("main");
        System.gc();
        System.out.println("profile: " + firstLine(stackweave.stop(id)));
        System.out.println(
            "history: " + firstLine(stackweave.recent(Event.CPU, Duration.ofMinutes(5), "")));
        System.out.println(stackweave.snapshot("main").render("text"));
      }
    }

    private static String firstLine(Capture capture) {
      return capture.render("json").lines().findFirst().orElseThrow();
    }
  }

  private void write(String name, String text) throws IOException {
    Files.createDirectories(folder.resolve(name).getParent());
    Files.writeString(folder.resolve(name), text);
  }

  private static List<Frame> inVm(String function, String method) {
    List<Frame> stack = new ArrayList<>(Examples.inJavaThread(method));
    stack.add(0, Examples.in("libjvm.so", function));
    return stack;
  }

  private static Recording part(String options) {
    return FormatRequest.parse("otf2 " + options).select(profile());
  }

  private static Recording profile() {
    Vitals.Builder vitals = new Vitals.Builder().mark(FULL);
    vitals.mark(
        new Mark(
            Mark.Kind.SAFEPOINT, START + 6000 * MILLI, 900 * MILLI, 100 * MILLI, 4, MILLI, ""));
    for (long second = 0; second < 10; second++) {
      long time = START + second * 1000 * MILLI;
      vitals.add(Counter.HEAP_AFTER_GC, time, (50L + 5 * second) << 20);
      vitals.add(Counter.HEAP_MAX, time, 100L << 20);
    }
    return new ProfileBuilder(Event.CPU, 10_000)
        .add("worker", 3000, 1, "app.A.run")
        .build()
        .withVitals(vitals.build());
  }
}
