package io.stackweave.agent.internal.input.jfr;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.stackweave.Event;
import io.stackweave.agent.internal.input.Inputs;
import io.stackweave.agent.internal.input.file.Wanted;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.Samples;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.output.RecordedCapture;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class JfrInputTest {
  private static final long SECOND = 1_000_000_000;

  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource
  void ourOwnFileGivesItsEventAndTotal(Event event) throws IOException {
    Recording read = read(file(event, 1000, "work", 7));

    assertThat(read.header().event()).isEqualTo(event);
    assertThat(read.header().property("a")).isEqualTo("b=c");
    assertThat(collapsed(read)).isEqualTo("work 7\n");
  }

  @Test
  void eachChunkHasItsOwnConstantsAndPeriod() throws IOException {
    Recording joined = read(file(Event.CPU, 10, "alpha", 30), file(Event.CPU, 25, "beta", 20));

    assertThat(collapsed(joined)).isEqualTo("beta 50\nalpha 30\n");
    assertThat(joined.header().generator().interval()).isEqualTo(10);
  }

  @Test
  void anIntervalThatOneChunkDoesNotTellIsNotMadeUp() throws IOException {
    Recording joined = read(file(Event.CPU, 10, "alpha", 30), file(Event.CPU, 0, "beta", 20));

    assertThat(collapsed(joined)).isEqualTo("alpha 30\nbeta 20\n");
    assertThat(joined.header().generator().interval()).isZero();
  }

  @Test
  void whatLiesBetweenWholeChunksIsSkippedAndCounted() throws IOException {
    byte[] whole = file(Event.CPU, 10, "alpha", 30);
    byte[] cut = Arrays.copyOf(file(Event.CPU, 10, "lost", 5), 500);
    Recording joined = read(whole, cut, file(Event.CPU, 10, "beta", 20), new byte[100]);

    assertThat(collapsed(joined)).isEqualTo("alpha 30\nbeta 20\n");
    assertThat(joined.header().notes()).anyMatch(note -> note.contains("file: 600 of its"));
  }

  @Test
  void weightsOfEveryLengthAddUpWithOrWithoutTheirTimes() throws IOException {
    ByteArrayOutputStream joined = new ByteArrayOutputStream();
    for (int bit = 0; bit < 54; bit++) {
      joined.writeBytes(file(Event.ALLOC, 0, "work", 1L << bit));
    }
    String expected = "work " + ((1L << 54) - 1) + "\n";
    assertThat(collapsed(read(joined.toByteArray()))).isEqualTo(expected);

    Wanted sums = new Wanted(Optional.empty(), Optional.empty(), false);
    Recording summed = Inputs.read(List.of(folder.resolve("file")), sums);
    assertThat(collapsed(summed)).isEqualTo(expected);
    assertThat(summed.samples()).hasSize(1);
  }

  @Test
  void aVersionThatWeDoNotReadIsNamed() {
    assertThatIOException()
        .isThrownBy(() -> read(new byte[] {'F', 'L', 'R', 0, 0, 0, 0, 9}))
        .withMessageContaining("version 0.9");
  }

  @Test
  void weightsThatWouldOverflowAreRefused() {
    byte[] heavy = file(Event.ALLOC, 0, "work", 1L << 54);

    assertThatIOException()
        .isThrownBy(() -> read(heavy, heavy, heavy))
        .withMessageContaining("its counts add up to more than");
  }

  @Test
  void damageGivesAProfileOrAMessage() throws IOException {
    byte[] whole = file(Event.WALL, 10, "work", 300);
    Random random = new Random(1);
    int profiles = 0;
    for (int round = 0; round < 1500; round++) {
      byte[] damaged = whole.clone();
      for (int change = 0; change < 3; change++) {
        // The header and the constants are small, and get as much as the rest.
        int at = random.nextInt(change == 0 && round % 3 == 0 ? 68 : damaged.length);
        damaged[change == 1 ? damaged.length - 1 - at % 400 : at] = (byte) random.nextInt();
      }
      try {
        collapsed(read(damaged));
        profiles++;
      } catch (IOException refused) {
        assertThat(refused)
            .hasMessageStartingWith("Cannot read ")
            .hasMessageNotContaining("changed");
      }
    }
    assertThat(profiles).isGreaterThan(100);
  }

  @Test
  void millionsOfSamplesKeepTheirWeightAndRoughlyTheirTimes() {
    Timeline timeline = new Timeline(SECOND, 3000 * SECOND, true);
    int count = 3 * Timeline.MOST_SAMPLES;
    for (int i = 0; i < count; i++) {
      long time = i * (3000 * SECOND / count);
      timeline.add(
          SECOND + time, timeline.series(i % 7, i < count / 3 ? 0 : 1, ThreadState.RUNNABLE), 2);
    }

    assertThat(timeline.size()).isLessThan(Timeline.MOST_SAMPLES);
    assertThat(timeline.grainNanos()).isBetween(1L, SECOND);
    long[] totals = new long[2];
    long before = 0;
    boolean inPlace = true;
    for (int index : timeline.order()) {
      Sample sample = timeline.get(index);
      totals[sample.context()] += sample.weight();
      inPlace &= sample.timeNanos() >= before;
      inPlace &= sample.context() == 0 ? before < 1002 * SECOND : before > 999 * SECOND;
      before = sample.timeNanos();
    }
    assertThat(inPlace).isTrue();
    assertThat(totals).containsExactly(2L * count / 3, 4L * count / 3);
  }

  private static byte[] file(Event event, long interval, String function, long weight) {
    Definitions.Builder definitions = new Definitions.Builder();
    Samples samples = new Samples();
    samples.append(
        SECOND,
        definitions.location(new Location("main", 7, 1, false, 5, -1, Map.of())),
        definitions.stack(List.of(Frame.stub(function))),
        weight,
        ThreadState.RUNNABLE);
    InterruptGenerator generator = new InterruptGenerator(event, interval);
    Header header =
        new Header(
            1, generator, SECOND, SECOND, 0, -1, "", List.of(), "", 7, "", Map.of("a", "b=c"));
    return new RecordedCapture(new Recording(header, definitions.build(), samples)).toBytes("jfr");
  }

  private Recording read(byte[]... parts) throws IOException {
    ByteArrayOutputStream joined = new ByteArrayOutputStream();
    Arrays.stream(parts).forEach(joined::writeBytes);
    return Inputs.read(Files.write(folder.resolve("file"), joined.toByteArray()), Optional.empty());
  }

  private static String collapsed(Recording recording) {
    return new RecordedCapture(recording).render("collapsed");
  }
}
