package io.stackweave.internal.output.jfr;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.output.Examples;
import io.stackweave.internal.output.ProfileBuilder;
import io.stackweave.internal.output.RecordedCapture;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.LongTermJdks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordedMethod;
import jdk.jfr.consumer.RecordingFile;
import one.convert.Arguments;
import one.convert.JfrToFlame;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.openjdk.jmc.common.IMCFrame;
import org.openjdk.jmc.common.IMCStackTrace;
import org.openjdk.jmc.common.item.IItem;
import org.openjdk.jmc.common.item.IItemIterable;
import org.openjdk.jmc.common.item.IMemberAccessor;
import org.openjdk.jmc.common.item.ItemFilters;
import org.openjdk.jmc.flightrecorder.JfrAttributes;
import org.openjdk.jmc.flightrecorder.JfrLoaderToolkit;

/** The JDK's parser and tool, Mission Control's parser and async-profiler's converter read them. */
class JfrWriterTest {
  @TempDir Path folder;

  @Test
  void everyReaderGetsTheStacksAndCountsOfCollapsed() throws Exception {
    // Enough stacks for the constants to take several checkpoints.
    ProfileBuilder many = new ProfileBuilder(Event.CPU, 1000);
    for (int i = 0; i < 5000; i++) {
      many.add("main", i / 5.0, 1, "app.Leaf.m" + i, "app.Caller" + i % 70 + ".call");
    }
    for (Recording recording :
        List.of(Examples.profile(), ProfileBuilder.randomWall(1), many.build())) {
      Path file = save(recording, "");
      Map<String, Long> expected = counts(new RecordedCapture(recording).render("collapsed"));

      assertThat(byJdk(file)).isEqualTo(expected);
      assertThat(byMissionControl(file)).isEqualTo(expected);
      assertThat(byAsyncProfiler(file)).isEqualTo(expected);
    }
  }

  @ParameterizedTest
  @LongTermJdks
  void jfrPrintShowsTimesThreadsAndNativeFrames(Jdk jdk) throws IOException {
    Path file = save(Examples.profile(), "");
    Path tool = jdk.tool("jfr");

    assertThat(Command.of(tool, "summary", file).run()).containsPattern("jdk.ExecutionSample +20 ");
    assertThat(Command.of(tool, "print", file).env("TZ", "UTC").run())
        .contains("startTime = 22:13:20.140", "sampledThread = \"main\" (javaThreadId = 1043)")
        .contains("libz.so.1.deflate() line: 41", "app.Sum.add() line: 9")
        .contains("uncoveredCpuTime = 50.0 ms", "notes = \"A note.\"");
  }

  @Test
  void missionControlReadsAFrameInTheVdso() throws Exception {
    List<Frame> stack = List.of(Examples.in("[vdso]", "clock_gettime"), Examples.java("app.A.now"));
    Recording cpu =
        new ProfileBuilder(Event.CPU, 1000).add("a", 1, 2, ThreadState.RUNNABLE, stack).build();

    assertThat(byMissionControl(save(cpu, ""))).isEqualTo(Map.of("app.A.now;clock_gettime", 2L));
  }

  @Test
  void aSleepingThreadsSampleIsSpreadOverItsTime() throws IOException {
    Recording wall =
        new ProfileBuilder(Event.WALL, 1000).add("main", 100, 3, "app.A.sleep").build();

    assertThat(events(save(wall, ""), "jdk.ExecutionSample"))
        .map(event -> event.getStartTime().toEpochMilli() % 1000)
        .containsExactly(100L, 110L, 120L);
  }

  @Test
  void allocationsAndLocksAreTheJdksEventsWithTheirTypes() throws Exception {
    List<Frame> allocates = List.of(Frame.stub("byte[]"), Examples.java("app.A.grow"));
    Path bytes =
        save(
            new ProfileBuilder(Event.ALLOC, 1000)
                .add("a", 1, 5L << 30, ThreadState.RUNNABLE, allocates)
                .build(),
            "");
    RecordedEvent allocation = events(bytes, "jdk.ObjectAllocationSample").get(0);
    assertThat(allocation.getClass("objectClass").getName()).isEqualTo("[B");
    assertThat(byAsyncProfiler(bytes, "--alloc", "--total"))
        .isEqualTo(Map.of("app.A.grow;byte[]", 5L << 30));
    assertThat(
            JfrLoaderToolkit.loadEvents(bytes.toFile())
                .apply(ItemFilters.type("jdk.ObjectAllocationSample"))
                .hasItems())
        .isTrue();

    Recording lock =
        new ProfileBuilder(Event.LOCK, 1000)
            .add(
                "a",
                1,
                300,
                ThreadState.BLOCKED,
                List.of(Frame.stub("app.Cache"), Examples.java("app.A.get")))
            .add(
                "b",
                2,
                40,
                ThreadState.WAITING,
                List.of(Frame.stub("app.Lock"), Examples.java("app.B.put")))
            .add(
                "c",
                3,
                340,
                ThreadState.HOLDING,
                List.of(Frame.stub("app.Cache"), Examples.java("app.C.slow")))
            .build();
    Path waiters = save(lock, "");
    assertThat(events(waiters, "jdk.JavaMonitorEnter"))
        .map(event -> event.getDuration().toNanos())
        .containsExactly(300L);
    assertThat(events(waiters, "jdk.ThreadPark")).hasSize(1);
    assertThat(byAsyncProfiler(waiters, "--lock", "--total"))
        .isEqualTo(Map.of("app.A.get;app.Cache", 300L, "app.B.put;app.Lock", 40L));
    assertThat(byAsyncProfiler(save(lock, "holders"), "--lock", "--total"))
        .isEqualTo(Map.of("app.C.slow;app.Cache", 340L));

    Path malloc =
        save(
            new ProfileBuilder(Event.NATIVE_ALLOC, 1000)
                .add("a", 1, 4096, ThreadState.RUNNABLE, List.of(Examples.zlib("malloc")))
                .build(),
            "");
    assertThat(byAsyncProfiler(malloc, "--nativemem", "--total"))
        .isEqualTo(Map.of("malloc", 4096L));
  }

  @Test
  void emptyTextIsNeverReadAsNull() throws Exception {
    // A stub's class has no name, and here it is the file's first.
    List<Frame> stack = List.of(Frame.stub("itable stub"), Examples.java("Main.main"));
    Path file =
        save(
            new ProfileBuilder(Event.CPU, 1000).add("", 1, 3, ThreadState.RUNNABLE, stack).build(),
            "");

    assertThat(byJdk(file)).isEqualTo(Map.of("Main.main;itable stub", 3L));
    assertThat(events(file, "jdk.ExecutionSample").get(0).toString()).contains("itable stub");
    assertThat(events(file, JfrWriter.CAPTURE).get(0).getString("notes")).isEmpty();
    assertThat(byAsyncProfiler(file)).isEqualTo(byMissionControl(file)).isEqualTo(byJdk(file));
  }

  @ParameterizedTest
  @CsvSource({
    "CPU, --cpu",
    "WALL, --wall",
    "ALLOC, --alloc --total",
    "LIVE, --live --total",
    "LOCK, --lock --total",
    "NATIVE_ALLOC, --nativemem --total",
    "NATIVE_LIVE, --nativemem --leak --total"
  })
  void theConvertersOwnFlagsGiveTheTotal(Event event, String flags) throws IOException {
    List<Frame> stack = List.of(Examples.java("app.A.work"));
    Recording recording =
        new ProfileBuilder(event, 1000)
            .add("a", 0, 7, ThreadState.RUNNABLE, stack)
            .add("b", 500, 20, ThreadState.UNKNOWN, stack)
            .add("a", 999.9, 3, ThreadState.WAITING, stack)
            .build();

    assertThat(byAsyncProfiler(save(recording, ""), flags.split(" ")))
        .isEqualTo(Map.of("app.A.work", 30L));
  }

  @Test
  void oddNamesAndEmptyProfilesCanBeRead() throws Exception {
    for (List<String> names : List.of(Examples.ODD_NAMES, List.<String>of())) {
      Path file = save(Examples.named(Event.WALL, names), "");
      assertThat(events(file, "jdk.ExecutionSample")).hasSameSizeAs(names);
      assertThat(byMissionControl(file)).hasSameSizeAs(names);
    }
  }

  private Path save(Recording recording, String options) throws IOException {
    return new RecordedCapture(recording).save("jfr " + options, folder);
  }

  private static List<RecordedEvent> events(Path file, String type) throws IOException {
    return RecordingFile.readAllEvents(file).stream()
        .filter(e -> e.getEventType().getName().equals(type))
        .toList();
  }

  private static Map<String, Long> byJdk(Path file) throws IOException {
    Map<String, Long> counts = new HashMap<>();
    for (RecordedEvent event : events(file, "jdk.ExecutionSample")) {
      List<String> names = new ArrayList<>();
      for (RecordedFrame frame : event.getStackTrace().getFrames()) {
        RecordedMethod method = frame.getMethod();
        names.add(0, name(method.getType().getName(), method.getName(), method.getDescriptor()));
      }
      counts.merge(String.join(";", names), 1L, Long::sum);
    }
    return counts;
  }

  private static Map<String, Long> byMissionControl(Path file) throws Exception {
    Map<String, Long> counts = new HashMap<>();
    for (IItemIterable items :
        JfrLoaderToolkit.loadEvents(file.toFile()).apply(ItemFilters.type("jdk.ExecutionSample"))) {
      IMemberAccessor<IMCStackTrace, IItem> stacks =
          JfrAttributes.EVENT_STACKTRACE.getAccessor(items.getType());
      for (IItem item : items) {
        List<String> names = new ArrayList<>();
        for (IMCFrame frame : stacks.getMember(item).getFrames()) {
          var method = frame.getMethod();
          names.add(
              0,
              name(
                  method.getType().getFullName(),
                  method.getMethodName(),
                  method.getFormalDescriptor()));
        }
        counts.merge(String.join(";", names), 1L, Long::sum);
      }
    }
    return counts;
  }

  private Map<String, Long> byAsyncProfiler(Path file, String... flags) throws IOException {
    Path collapsed = folder.resolve("converted.collapsed");
    String[] arguments =
        Stream.concat(Stream.of("--dot", "-o", "collapsed"), Stream.of(flags))
            .toArray(String[]::new);
    JfrToFlame.convert(file.toString(), collapsed.toString(), new Arguments(arguments));
    return counts(Files.readString(collapsed).replaceAll("_\\[\\w]", ""));
  }

  private static String name(String holder, String method, String descriptor) {
    return descriptor.equals(JfrWriter.NATIVE_DESCRIPTOR) ? method : holder + "." + method;
  }

  private static Map<String, Long> counts(String collapsed) {
    Map<String, Long> counts = new HashMap<>();
    collapsed
        .lines()
        .forEach(
            line ->
                counts.merge(
                    line.substring(0, line.lastIndexOf(' ')),
                    Long.parseLong(line.substring(line.lastIndexOf(' ') + 1)),
                    Long::sum));
    return counts;
  }
}
