package io.stackweave.internal.hotspot.tables;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.internal.hotspot.tables.Stamps.Reclaimer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StampsTest {
  /** After a third sweep, a method that had long waited for the JIT can lie at a freed address. */
  @ParameterizedTest
  @CsvSource({
    "SWEEPER, 7, false, 1",
    "SWEEPER, 7, true, 2",
    "MARKING, 4, false, 1",
    "MARKING, 4, true, 3",
    "MARKING, 5, false, 0",
    "MARKING, 5, true, 2"
  })
  void codeIsTrustedForAtMostOneCycleMoreThanIsCertain(
      Reclaimer reclaimer, long stamp, boolean requestedBefore, long steps) {
    assertThat(reclaimer.safeSteps(stamp, requestedBefore)).isEqualTo(steps);
  }
}
