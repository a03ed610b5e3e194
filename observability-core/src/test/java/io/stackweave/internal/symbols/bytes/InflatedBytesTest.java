package io.stackweave.internal.symbols.bytes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.Random;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** With the one allowance nearly all is decoded by pages, and with the other all is kept. */
@ParameterizedClass
@ValueSource(longs = {1 << 19, 1 << 26})
class InflatedBytesTest {
  @Parameter long allowance;

  @ParameterizedTest
  @CsvSource({
    "1, 6",
    "90, 6",
    "65536, 6",
    "65537, 6",
    "131072, 0",
    "700001, 0",
    "2000000, 1",
    "2000000, 9",
    "9000000, 1"
  })
  void anyRangeReadsAsItWasBeforeZlibPackedIt(int size, int level) throws IOException {
    Random random = new Random(size);
    byte[] plain = mixedData(size, random);
    Bytes inflated = open(deflate(plain, level), size);

    for (int i = 0; i < 100; i++) {
      int start = random.nextInt(size);
      int length = random.nextInt(Math.min(size - start, 100_000) + 1);
      assertThat(inflated.slice(start, length).toArray(length))
          .isEqualTo(Arrays.copyOfRange(plain, start, start + length));
    }
    assertThat(inflated.toArray(size)).isEqualTo(plain);
  }

  @Test
  void damageIsRefusedOrHarmless() throws IOException {
    Random random = new Random(1);
    byte[] plain = mixedData(80_000, random);
    byte[] valid = deflate(plain, 6);
    int refused = 0;
    for (int i = 0; i < 1_000; i++) {
      byte[] damaged =
          Arrays.copyOf(valid, i % 10 == 0 ? 1 + random.nextInt(valid.length) : valid.length);
      damaged[random.nextInt(Math.min(damaged.length, i % 2 == 0 ? 100 : valid.length))] =
          (byte) random.nextInt();
      byte[] read = plain;
      try {
        // Data of this size reaches our own decoder only once zlib has found it sound.
        if (i % 4 < 2) {
          decodeFirstPage(damaged);
        }
        read = open(damaged, plain.length).toArray(plain.length);
      } catch (BadFileException expected) {
        refused++;
      }
      assertThat(read).isEqualTo(plain);
    }
    assertThat(refused).isGreaterThan(900);
  }

  @Test
  void whatIsVouchedForIsReadOnlyAsFarAsItIsAskedFor() throws IOException {
    byte[] plain = mixedData(8_000_000, new Random(2));
    byte[] packed = deflate(plain, 1);
    byte[] firstHalf = Arrays.copyOf(packed, packed.length / 2);
    InflatedBytes vouchedFor = (InflatedBytes) open(firstHalf, plain.length);
    vouchedFor.vouchFor();

    assertThat(vouchedFor.slice(100_000, 1000).toArray(1000))
        .isEqualTo(Arrays.copyOfRange(plain, 100_000, 101_000));
    assertThatThrownBy(() -> open(firstHalf, plain.length).at(0).u8())
        .isInstanceOf(BadFileException.class);
  }

  @Test
  void aWrongSizeIsRefused() throws IOException {
    byte[] packed = deflate(new byte[1000], 6);
    for (long size : new long[] {-1, 999, 1001, 1L << 31, 1L << 40}) {
      assertThatThrownBy(() -> open(packed, size).at(0).u8()).isInstanceOf(BadFileException.class);
    }
  }

  private static void decodeFirstPage(byte[] packed) {
    DeflateDecoder decoder = new DeflateDecoder(Bytes.of(packed).from(2));
    decoder.rewind();
    assertThat(decoder.decodePage()).isBetween(0, DeflateDecoder.PAGE);
  }

  private Bytes open(byte[] packed, long size) {
    return InflatedBytes.ofZlib(
        Bytes.of(packed), size, new PartCache(1 << 19), new Allowance(allowance));
  }

  /** Noise, skewed bytes that get long codes, and repeats at every distance. */
  private static byte[] mixedData(int size, Random random) {
    byte[] data = new byte[size];
    for (int at = 0; at < size; ) {
      int kind = random.nextInt(4);
      int distance = 1 + random.nextInt(1 << random.nextInt(16));
      for (int end = Math.min(size, at + 1 + random.nextInt(1 << random.nextInt(13)));
          at < end;
          at++) {
        if (kind > 1 && distance <= at) {
          data[at] = data[at - distance];
        } else {
          boolean noise = kind == 0 && at / 200_000 % 2 == 1;
          data[at] = (byte) (noise ? random.nextInt() : (int) (8 * random.nextExponential()));
        }
      }
    }
    return data;
  }

  private static byte[] deflate(byte[] plain, int level) throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    Deflater deflater = new Deflater(level);
    try (DeflaterOutputStream out = new DeflaterOutputStream(packed, deflater)) {
      out.write(plain);
    } finally {
      deflater.end();
    }
    return packed.toByteArray();
  }
}
