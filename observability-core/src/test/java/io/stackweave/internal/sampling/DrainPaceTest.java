package io.stackweave.internal.sampling;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class DrainPaceTest implements CodeChanges {
  private final DrainPace pace = new DrainPace(this, 1 << 20);
  private long markings;

  @Test
  void aMarkingMakesTheWaitShortAgain() {
    assertThat(nextWaits(5)).containsExactly(20, 40, 80, 160, 160);
    markings++;
    assertThat(nextWaits(3)).containsExactly(10, 20, 40);
  }

  /** In milliseconds. Threads keep starting, so that the pace never counts as calm. */
  private long[] nextWaits(int count) {
    return LongStream.range(0, count)
        .map(i -> Duration.ofNanos(pace.after(0, true)).toMillis())
        .toArray();
  }

  @Override
  public long unloadings() {
    return 0;
  }

  @Override
  public long reclaimings() {
    return markings;
  }

  @Override
  public long newCodeCount() {
    return 0;
  }
}
