package io.stackweave.internal.sampling.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.stackweave.internal.sampling.memory.Survivors.Kept;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.walker.stack.Place;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class SurvivorsTest implements Followed {
  private static final int COUNT = 300_000;
  private static final long LIMIT = 4 << 20;
  private static final long SMALL = 1_000, HUGE = 1L << 32;

  private final Set<Long> followed = new HashSet<>();

  @Test
  void aFullTableKeepsItsTotalsAndEveryHugeSample() {
    Survivors table = new Survivors(this, LIMIT, 1);
    SampleRecord record = SampleRecord.of(new byte[SampleRecord.STACK_AT]);
    for (long key = 0; key < COUNT; key++) {
      long weight = table.admit(key % 30_000 == 0 ? HUGE : SMALL);
      if (weight > 0) {
        followed.add(key);
        table.add(new Kept(key, new Total.Row("main"), new Place[50], record, weight));
      }
    }
    assertThat(table.takeNotKnown()).isZero();
    table.flush();
    List<Kept> left = table.left();

    assertThat(left.stream().mapToLong(Kept::bytes).sum()).isLessThanOrEqualTo(LIMIT);
    assertThat(left.stream().filter(kept -> kept.weight == HUGE)).hasSize(10);
    assertThat(
            left.stream().filter(kept -> kept.weight < HUGE).mapToLong(kept -> kept.weight).sum())
        .isCloseTo(COUNT / 2 * SMALL, withinPercentage(8));
    assertThat(followed).hasSameSizeAs(left);
    assertThat(table.floor()).isGreaterThan(SMALL);
  }

  /** Every other one is freed. */
  @Override
  public void sharesLeft(long[] keys) {
    Arrays.setAll(keys, i -> keys[i] % 2 == 0 ? WHOLE : 0);
  }

  @Override
  public void drop(long[] keys) {
    for (long key : keys) {
      assertThat(followed.remove(key)).isTrue();
    }
  }
}
