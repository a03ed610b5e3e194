package io.stackweave.internal.output.slice;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.stackweave.Capture;
import io.stackweave.Event;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.output.Examples;
import io.stackweave.internal.output.FormatRequest;
import io.stackweave.internal.output.OutputFormat;
import io.stackweave.internal.output.ProfileBuilder;
import io.stackweave.internal.output.RecordedCapture;
import io.stackweave.otf2.Otf2Archive;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class SliceTest {
  @ParameterizedTest
  @EnumSource(names = {"CPU", "WALL"})
  void aSecondOfASteadyFourHasAQuarter(Event event) {
    ProfileBuilder steady = new ProfileBuilder(event, 4000);
    for (int millis = 3; millis < 4000; millis += 10) {
      steady.add("busy", millis, 1, "app.A.spin");
    }
    if (event == Event.WALL) {
      steady.add("asleep", 10.2, 400, "app.B.sleep");
    }
    Recording whole = steady.build();

    for (int second = 0; second < 4; second++) {
      Recording part = slice(whole, "from=" + second + "s to=" + (second + 1) + "s");
      assertThat(4 * part.count()).isCloseTo(whole.count(), within(4L));
      assertThat(part.header().durationNanos()).isEqualTo(1_000_000_000);
      assertThat(part.header().startNanos()).isEqualTo(Examples.START + second * 1_000_000_000L);
    }
  }

  @Test
  void partsThatMeetAddUpToTheWholeAndAreValidArchives(@TempDir Path folder) throws IOException {
    Random random = new Random(1);
    for (int seed = 0; seed < 10; seed++) {
      Recording whole = ProfileBuilder.randomWall(seed);
      String cut = (1 + random.nextInt(9998)) + "ms";
      Recording later = slice(whole, "from=" + cut);

      assertThat(slice(whole, "to=" + cut).count() + later.count()).isEqualTo(whole.count());
      Path saved = new RecordedCapture(whole).save("otf2 from=" + cut, folder);
      assertThat(Otf2Archive.readCapture(saved)).isEqualTo(new RecordedCapture(later));
    }
  }

  @ParameterizedTest
  @EnumSource
  void everyFormatWritesOnlyTheSlice(OutputFormat format) {
    Recording whole = ProfileBuilder.randomWall(1);
    String options = " from=2s to=3s thread=http-* focus=step1 idle";
    Capture part = new RecordedCapture(slice(whole, options));

    assertThat(part.count()).isBetween(1L, 300L);
    assertThat(new RecordedCapture(whole).toBytes(format + options).length)
        .isCloseTo(
            part.toBytes(format + " idle").length,
            withinPercentage(format == OutputFormat.TEXT ? 20 : 0.5));
  }

  @Test
  void anArchiveOfTheFirstReleaseSlices() throws Exception {
    Path file = Path.of(getClass().getResource("/io/stackweave/otf2/version-1.otf2.zip").toURI());
    Capture saved = Otf2Archive.readCapture(file);

    assertThat(saved.render("collapsed from=100ms to=0.5s thread=main"))
        .isEqualTo("app.Main.run;app.Sum.add 7\n");
    assertThat(saved.render("text from=100ms to=1h"))
        .contains("# Only the part from 0.1 s to 1 s of a capture of 1 s is shown.");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "thread=HTTP-* | 3",
        "thread=http-0,batch*4 | 2",
        "thread=http-0, http-1,idle | 2",
        "thread=http-0 thread=http-1 | 2",
        "THREAD = \"batch job ?\" | 3",
        "thread='batch job 3, http-1',from=1 s | 2",
        "thread=105 | 1",
        "thread=tid:105,name:http-0,name:HTTP-1,name:http-* | 2",
        "thread=\"pool:batch job *\" | 3",
        "from=0 thread= | 6",
        "thread=nobody | 0"
      })
  void threadsAreChosenAsPeopleTypeThem(String options, int threads) {
    assertThat(slice(ProfileBuilder.randomWall(1), options).definitions().locations())
        .hasSize(threads);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "from=10s to=12s | The range begins at 10 s, but the capture is only 10 s long",
        "from=5s to=2s | The range from 5 s to 2 s is empty",
        "from=5 | from is \"5\"; give a duration with its unit",
        "to=-1s | to is \"-1s\"",
        "to=1s to=2s | The option to is given twice",
        "thread=GC Thread | Put a thread name that has spaces in quotes",
        "idle no-idle | give one of them"
      })
  void aBadSliceIsRefusedWithItsCause(String options, String message) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> slice(ProfileBuilder.randomWall(1), options))
        .withMessageContaining(message);
  }

  @Test
  void textLeavesOutIdleThreadsUnlessAskedOrThereIsNothingElse() {
    String idle = "java.util.concurrent.ThreadPoolExecutor.getTask";
    Capture wall =
        new RecordedCapture(
            new ProfileBuilder(Event.WALL, 1000)
                .add("pool-1", 0, 84, idle)
                .add("main", 0, 16, "app.A.work")
                .build());

    assertThat(wall.render("text"))
        .contains("Idle threads are left out: 84.0% of 1 s.")
        .doesNotContain(idle);
    assertThat(wall.render("text idle")).contains(idle);
    assertThat(wall.render("text thread=pool-*")).contains(idle);
    assertThat(wall.render("text thread=pool-1,main")).contains(idle, "app.A.work");
    assertThat(wall.render("collapsed")).contains(idle);
    assertThat(wall.render("collapsed no-idle")).doesNotContain(idle);
  }

  @Test
  void threadsThatACaptureWasTakenOfByNameAreNotHidden() {
    Recording all = ProfileBuilder.randomWall(1);
    Header named = all.header().withProperties(Map.of(Header.THREADS, "http-*,batch*"));

    assertThat(
            new RecordedCapture(new Recording(named, all.definitions(), all.samples()))
                .render("text"))
        .contains("getTask")
        .doesNotContain("Idle threads");
  }

  @Test
  void aPartOfAPartIsThatPartOfTheWhole() {
    for (int seed = 0; seed < 10; seed++) {
      Recording whole = ProfileBuilder.randomWall(seed);
      assertThat(slice(slice(whole, "from=1003ms to=8s"), "from=254ms to=2s").count())
          .isEqualTo(slice(whole, "from=1257ms to=3003ms").count());
    }
  }

  private static Recording slice(Recording whole, String options) {
    return FormatRequest.parse("json " + options).select(whole);
  }
}
