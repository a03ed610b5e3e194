package io.stackweave.otf2;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.output.Examples;
import io.stackweave.internal.output.RecordedCapture;
import io.stackweave.otf2.GlobalDefinition.ClockProperties;
import io.stackweave.otf2.GlobalDefinition.Location;
import io.stackweave.testing.Child;
import io.stackweave.testing.Command;
import io.stackweave.testing.Oracles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Gives our archives to libotf2's tools and to ViTE, and checks what those let pass. */
class OtherToolsTest {
  private static final int CHUNK = 256 << 10;
  private static final Pattern SAMPLE =
      Pattern.compile(
          "(?m)^CALLING_CONTEXT_SAMPLE +(\\d+) +(\\d+) .*?<(\\d+)>, Unwind Distance: (\\d+),");
  private static final Pattern ENTER_OR_LEAVE =
      Pattern.compile("(?m)^(ENTER|LEAVE) +0 +(\\d+) +Region: \"(.*)\"");

  @TempDir Path folder;

  @Test
  void otf2PrintAcceptsBothModesWithOddNamesOrNoThreads() throws IOException {
    List<String> names = new ArrayList<>(Examples.ODD_NAMES);
    names.add("€".repeat(100_000));
    for (Recording recording :
        List.of(
            Examples.profile(),
            Examples.named(Event.SNAPSHOT, names),
            Examples.named(Event.WALL, List.of()))) {
      for (String format : List.of("otf2", "otf2 enter-leave")) {
        assertThat(Archives.print(save(recording, format), "-A")).contains("=== Events");
      }
    }
  }

  @Test
  void timesContextsAndUnwindDistancesHoldOverManyChunks() throws IOException {
    Recording recording = Examples.random(3, 9000, 50_000);
    Path anchor = save(recording, "otf2");
    List<MatchResult> events = SAMPLE.matcher(Archives.print(anchor, "-A")).results().toList();
    List<GlobalDefinition> definitions = Archives.definitions(anchor);
    ClockProperties clock = Archives.only(ClockProperties.class, definitions).get(0);

    assertThat(Files.size(anchor.resolveSibling("traces.def"))).isGreaterThan(2L * CHUNK);
    assertThat(Files.size(anchor.resolveSibling("traces/0.evt"))).isGreaterThan(2L * CHUNK);
    assertThat(clock)
        .isEqualTo(new ClockProperties(1_000_000_000, 0, 100 * Examples.PERIOD, Examples.START));
    for (Location location : Archives.only(Location.class, definitions)) {
      List<String> printed =
          events.stream()
              .filter(event -> Long.parseLong(event.group(1)) == location.self())
              .map(event -> event.group(2) + " " + event.group(3) + " " + event.group(4))
              .toList();
      assertThat(printed).isEqualTo(expectedEvents(recording, location.self()));
      assertThat(location.numberOfEvents()).isEqualTo(printed.size());
      assertChunksNumberTheirEvents(anchor, location);
    }
  }

  @Test
  void pythonReadsTheSameStacksAndCounts() throws IOException {
    Recording recording = Examples.random(4, 300, 3000);
    String collapsed = new RecordedCapture(recording).render("collapsed threads");

    assertThat(python(recording).lines().sorted().toList())
        .isEqualTo(collapsed.replaceAll("\\[(\\S+) tid=-?\\d+]", "$1").lines().sorted().toList());
    assertThat(python(Examples.named(Event.SNAPSHOT, Examples.ODD_NAMES)))
        .contains("emoji 😀 é;app.Main.run;emoji 😀 é 1", "nul\\u0000byte", "lone\\ud83d");
  }

  @Test
  void enterAndLeaveKeepCommonFramesOpenAndCloseOverAPause() throws IOException {
    Path anchor = save(Examples.profile(), "otf2 enter-leave");
    List<String> events =
        ENTER_OR_LEAVE
            .matcher(Archives.print(anchor, "-A"))
            .results()
            .map(
                e ->
                    Long.parseLong(e.group(2)) / Examples.PERIOD
                        + " "
                        + e.group(1)
                        + " "
                        + e.group(3))
            .toList();

    assertThat(events)
        .containsExactly(
            "0 ENTER app.Main.run",
            "0 ENTER app.Zip.pack",
            "0 ENTER deflate",
            "10 LEAVE deflate",
            "10 LEAVE app.Zip.pack",
            "10 ENTER app.Sum.add",
            "17 LEAVE app.Sum.add",
            "17 LEAVE app.Main.run",
            "50 ENTER app.Main.run",
            "50 ENTER app.Sum.add",
            "52 LEAVE app.Sum.add",
            "52 LEAVE app.Main.run");
    assertThat(Archives.only(Location.class, Archives.definitions(anchor)))
        .map(Location::numberOfEvents)
        .containsExactly(12L, 4L);
  }

  @Test
  void viteDrawsEnterAndLeave() throws IOException {
    // A program of the same name, for web pages, often comes first on the path.
    Path vite = Path.of("/usr/bin/vite");
    Oracles.require(Files.isExecutable(vite) && !Files.isSymbolicLink(vite), "ViTE");
    Path picture = folder.resolve("trace.svg");
    Command.of(vite, save(Examples.profile(), "otf2 enter-leave"), "-e", picture)
        .env("QT_QPA_PLATFORM", "offscreen")
        .env("HOME", folder)
        .run();
    String svg = Files.readString(picture);
    String bars = svg.substring(svg.indexOf("<g clip-path=\"url(#stateArea)\"><rect"));

    // The time axis is 640 wide and 52 intervals long.
    assertThat(Pattern.compile(" width=\"([0-9.]+)\"").matcher(bars).results())
        .map(width -> Math.round(Double.parseDouble(width.group(1)) * 52 / 640))
        .containsExactly(10L, 7L, 2L, 1L);
    assertThat(svg).contains(">main_0<");
  }

  /** Each sample's ticks, context, and one more than the frames that its predecessor lacks. */
  private static List<String> expectedEvents(Recording recording, long location) {
    List<String> events = new ArrayList<>();
    List<Integer> previous = List.of();
    for (Sample sample : recording.samples()) {
      if (sample.location() == location) {
        List<Integer> stack = new ArrayList<>();
        Definitions definitions = recording.definitions();
        for (int at = sample.context(); at >= 0; at = definitions.parent(at)) {
          stack.add(at);
        }
        long common = stack.stream().filter(previous::contains).count();
        long ticks = sample.timeNanos() - Examples.START;
        events.add(ticks + " " + sample.context() + " " + (stack.size() - common + 1));
        previous = stack;
      }
    }
    return events;
  }

  private static void assertChunksNumberTheirEvents(Path anchor, Location location)
      throws IOException {
    byte[] bytes = Files.readAllBytes(anchor.resolveSibling("traces/" + location.self() + ".evt"));
    ByteBuffer file = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    long events = 0;
    for (int chunk = 0; chunk < bytes.length; chunk += CHUNK) {
      assertThat(file.getLong(chunk + 2)).isEqualTo(events + 1);
      assertThat(bytes[chunk + 18]).as("a timestamp, or the end").isIn((byte) 5, (byte) 2);
      for (int at = chunk + 18; bytes[at] > 2; at += bytes[at] == 5 ? 9 : 2 + bytes[at + 1]) {
        events += bytes[at] == 68 ? 1 : 0;
      }
      assertThat(file.getLong(chunk + 10)).isEqualTo(events);
    }
    assertThat(events).isEqualTo(location.numberOfEvents());
  }

  /** Debian installs the module for its own Python only. */
  private String python(Recording recording) throws IOException {
    Oracles.require(Files.exists(Path.of("/usr/lib/python3/dist-packages/otf2")), "python3-otf2");
    try (Child child =
        Command.of("/usr/bin/python3", Archives.resource("collapse.py"), save(recording, "otf2"))
            .start()) {
      String printed = child.awaitSuccess();
      assertThat(child.err()).isEmpty();
      return printed;
    }
  }

  private Path save(Recording recording, String format) throws IOException {
    return new RecordedCapture(recording).save(format, folder);
  }
}
