package io.stackweave.internal.target;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class MemoryReplayTest {
  private static final int STILL = 4096, MOVING = 4104, ELSEWHERE = 3 * 4096;

  private final byte[] process = new byte[4 * 4096];
  private int reads;
  private final Memory memory =
      new Memory(
          (address, into, offset, length) -> {
            reads++;
            System.arraycopy(process, (int) address, into, offset, length);
            return true;
          });

  @Test
  void whatHeldStillNeedsNoMoreReads() {
    rehearseWhileOneWordChanges();

    memory.replay();
    for (int i = 0; i < 100; i++) {
      memory.forget();
      assertThat(memory.word(STILL)).isEqualTo(1);
      assertThat(memory.counter(STILL, 4)).isEqualTo(1);
    }

    assertThat(reads).isEqualTo(2);
  }

  @Test
  void aWordThatChangedOrWasNotRehearsedBringsAllLaterReadsToThePresent() {
    rehearseWhileOneWordChanges();

    for (int address : new int[] {MOVING, ELSEWHERE}) {
      memory.replay();
      assertThat(memory.u8(STILL)).isEqualTo(1);
      assertThat(memory.word(address)).isEqualTo(9);
      assertThat(memory.u8(STILL)).isEqualTo(9);
    }
  }

  private void rehearseWhileOneWordChanges() {
    process[STILL] = 1;
    memory.rehearse(
        () -> {
          memory.word(STILL);
          process[MOVING] = 2;
        });
    process[STILL] = process[MOVING] = process[ELSEWHERE] = 9;
  }
}
