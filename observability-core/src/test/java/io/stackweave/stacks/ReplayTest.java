package io.stackweave.stacks;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Settings;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.probe.Probe;
import io.stackweave.internal.target.Target;
import io.stackweave.internal.target.recorded.RecordedTarget;
import io.stackweave.internal.walker.stack.Walk;
import java.io.IOException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Walks recorded stacks, with no JVM to profile. A recording has only the pages that its walks
 * touched, so after a change that makes the walker read more, run {@code scripts/record-stacks} and
 * {@code scripts/aarch64/record-stacks}.
 */
class ReplayTest {
  /** libunwind is part of the probe. */
  @BeforeAll
  static void loadLibunwind() {
    Probe.load(Settings.empty());
  }

  static Stream<Arguments> situations() {
    return Stream.of("amd64", "aarch64")
        .flatMap(processor -> Stream.of(17, 25).flatMap(release -> situations(processor, release)));
  }

  private static Stream<Arguments> situations(String processor, int release) {
    return Stream.of(Situation.values())
        .filter(situation -> situation.isRecordedOn(processor, release))
        .map(situation -> Arguments.of(situation, release, processor));
  }

  @ParameterizedTest(name = "{0} on JDK {1} on {2}")
  @MethodSource("situations")
  void theStackIsTheOneThatTheProgramHas(Situation situation, int release, String processor)
      throws IOException {
    String file = "/stacks/recordings/" + processor + "/" + situation.fileName(release);
    try (Target target = RecordedTarget.load(getClass().getResourceAsStream(file))) {
      Replay replay = new Replay(target);
      Walk walk = replay.walk(situation);
      String cold = Replay.describe(walk);

      assertThat(cold).matches(situation.stack);
      assertThat(ownCallers(walk)).allMatch(frame -> frame.source().line() > 0);
      assertThat(Replay.describe(replay.walk(situation))).as("from the caches").isEqualTo(cold);
    }
  }

  private static Stream<Frame> ownCallers(Walk walk) {
    return IntStream.range(1, walk.size())
        .mapToObj(walk::place)
        .flatMap(place -> place.frames().stream())
        .filter(frame -> frame.source().file().equals("SituationPrograms.java"));
  }
}
