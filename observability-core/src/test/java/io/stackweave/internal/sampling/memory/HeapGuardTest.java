package io.stackweave.internal.sampling.memory;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HeapGuardTest {
  private static final long MB = 1 << 20;
  private static final long BASE = 400 * MB, PER_CYCLE = 200 * MB;

  /** Each cycle allocates, and keeps a share of what is followed, or of everything. */
  @ParameterizedTest
  @CsvSource({
    "0,    0,   8000, 0,   false",
    "0.02, 0,   1000, 100, false",
    "1,    0,   100,  210, false",
    "0,    0.5, 80,   600, true"
  })
  void followsAsMuchAsTheHeapCanBear(
      double ofFollowed, double ofAll, long leastFollowedMb, long mostHeldMb, boolean givesUp) {
    HeapGuard guard = new HeapGuard(1024 * MB, BASE + 100 * MB);
    long followed = 0;
    long held = 0;
    boolean gaveUp = false;
    for (int cycle = 0; cycle < 50 && !gaveUp; cycle++) {
      long weight = Math.min(PER_CYCLE, guard.weightAllowance() - followed);
      guard.follows(weight);
      followed += weight;
      gaveUp = guard.look(3L * cycle + 1, BASE + held + PER_CYCLE);
      held += (long) (ofFollowed * weight + ofAll * PER_CYCLE);
      gaveUp |= guard.look(3L * cycle + 3, BASE + held);
    }
    assertThat(followed).isGreaterThanOrEqualTo(leastFollowedMb * MB);
    assertThat(held).isLessThanOrEqualTo(mostHeldMb * MB);
    assertThat(gaveUp).isEqualTo(givesUp);
    assertThat(guard.weightAllowance() == 0).isEqualTo(givesUp);
  }
}
