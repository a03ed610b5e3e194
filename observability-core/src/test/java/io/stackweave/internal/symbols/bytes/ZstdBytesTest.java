package io.stackweave.internal.symbols.bytes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.Zstd;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Against zstd's own encoder. The smaller allowance sends the data to a file. */
class ZstdBytesTest {
  private static final byte[] DATA = new byte[3_000_001];

  static {
    Random random = new Random(1);
    for (int i = 0; i < DATA.length; i++) {
      DATA[i] = i < 999 || i % 7 == 0 ? (byte) random.nextInt(50) : DATA[i - 999];
    }
  }

  /** A linker that compresses on several threads writes several frames. */
  @ParameterizedTest
  @ValueSource(longs = {1 << 20, 64 << 20})
  void joinedFramesAreReadWithinTheAllowance(long allowance) {
    ByteArrayOutputStream frames = new ByteArrayOutputStream();
    frames.writeBytes(Zstd.compress(Arrays.copyOf(DATA, 1000), 19));
    frames.writeBytes(Zstd.compress(Arrays.copyOfRange(DATA, 1000, DATA.length), 3));
    Bytes packed = Bytes.of(frames.toByteArray());

    assertThat(new ZstdBytes(packed, DATA.length, new Allowance(allowance)).toArray(DATA.length))
        .isEqualTo(DATA);
  }

  @ParameterizedTest
  @ValueSource(longs = {1 << 20, 64 << 20})
  void aWrongSizeOrACutIsRefused(long allowance) {
    Bytes packed = Bytes.of(Zstd.compress(DATA));
    Allowance heap = new Allowance(allowance);

    for (Bytes damaged :
        new Bytes[] {
          new ZstdBytes(packed, DATA.length + 1, heap),
          new ZstdBytes(packed, DATA.length - 1, heap),
          new ZstdBytes(packed.slice(0, packed.size() / 2), DATA.length, heap)
        }) {
      assertThatThrownBy(() -> damaged.at(0).u8()).isInstanceOf(BadFileException.class);
    }
  }
}
