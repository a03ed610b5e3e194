package io.stackweave.agent.internal.input.jfr.parser;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.Random;
import org.junit.jupiter.api.Test;

class CursorTest {
  private static final byte TEXT_OF_CHARS = 4;

  @Test
  void skipsNumbersOfEveryLength() {
    Random random = new Random(1);
    Type text = new Type(1, "java.lang.String", 0);
    for (int round = 0; round < 2_000; round++) {
      int count = random.nextInt(100);
      ByteBuffer bytes = ByteBuffer.allocate(1_000).put(TEXT_OF_CHARS).put((byte) count);
      for (int i = 0; i < count; i++) {
        put(random.nextLong() >>> (random.nextInt(4) == 0 ? 0 : random.nextInt(64)), bytes);
      }
      int end = bytes.position();
      Cursor in = new Cursor(bytes.limit(end + random.nextInt(20)), 0);

      in.skip(text, 0);

      assertThat(in.at).as("round %d", round).isEqualTo(end);
    }
  }

  private static void put(long number, ByteBuffer bytes) {
    for (int i = 0; i < 8 && number >>> 7 != 0; i++, number >>>= 7) {
      bytes.put((byte) (number | 0x80));
    }
    bytes.put((byte) number);
  }
}
