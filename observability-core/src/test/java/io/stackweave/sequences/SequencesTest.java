package io.stackweave.sequences;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.testing.Jdk;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * No capture may depend on what came before it, or on what runs beside it. For a longer search,
 * give {@code -Dsequence.seeds=20 -Dsequence.steps=500}; {@code -Dsequence.first} is the first
 * seed.
 */
class SequencesTest {
  private static final int STEPS = Integer.getInteger("sequence.steps", 70);
  private static final List<String> COLLECTORS = List.of("G1", "Parallel", "Serial", "Z");

  /** Eight seeds in a row pair each JDK with each collector. */
  static Stream<Arguments> runs() {
    long first = Long.getLong("sequence.first", 1);
    return LongStream.range(first, first + Integer.getInteger("sequence.seeds", 2))
        .mapToObj(
            seed ->
                Arguments.of(
                    seed,
                    seed % 2 == 1 ? Jdk.JDK17 : Jdk.JDK25,
                    COLLECTORS.get(Math.floorMod(seed / 2, COLLECTORS.size()))));
  }

  @ParameterizedTest
  @MethodSource("runs")
  void everyResultOfARandomSequenceMatchesTheProgramsOwnCount(
      long seed, Jdk jdk, String collector) {
    List<String> flags = List.of("-Xmx512m", "-XX:+Use" + collector + "GC");

    assertThat(jdk.main(flags, Sequence.class, seed, STEPS).run())
        .contains("checked cpu", "checked wall", "checked alloc", "checked live", "checked lock")
        .contains("checked native-alloc", "checked native-live", "checked dump", "checked recent");
  }
}
