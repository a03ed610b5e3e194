package io.stackweave.internal.sampling.memory;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class HeapGuardTest {
  private static final long MB = 1 << 20;

  private final HeapGuard guard = new HeapGuard(1024 * MB, 400 * MB, MB / 2);

  @Test
  void aHeapThatEmptiesAfterEachCollectionIsLeftAlone() {
    for (int pauses = 0; pauses < 300; pauses++) {
      assertThat(guard.look(pauses, (pauses % 3 == 0 ? 420 : 950) * MB)).isFalse();
    }
  }

  @Test
  void aLeakMakesSamplesFewerAndNeverEndsThem() {
    for (int pauses = 0; pauses < 500; pauses++) {
      guard.look(pauses, (400 + pauses) * MB);
    }
    assertThat(guard.interval()).isEqualTo(4 * MB);
    assertThat(guard.givesUp()).isFalse();
  }

  @Test
  void aHeapThatStaysFullGetsAllItsMemoryBack() {
    for (int pauses = 0; pauses < 10; pauses++) {
      guard.look(pauses, 1020 * MB);
    }
    assertThat(guard.givesUp()).isTrue();
  }
}
