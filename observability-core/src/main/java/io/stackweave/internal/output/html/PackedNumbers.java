package io.stackweave.internal.output.html;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Base64;
import java.util.function.IntToLongFunction;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;

/**
 * Streams numbers, none negative, into one JSON string: seven bits a byte, deflated, in Base64. The
 * page's {@code profile.js} unpacks them.
 */
final class PackedNumbers implements Closeable {
  private static final int LONGEST_NUMBER = 10;

  private final Appendable out;
  private final Deflater deflater = new Deflater(Deflater.BEST_SPEED);
  private final OutputStream packed;
  private final byte[] buffer = new byte[16 << 10];
  private int size;

  PackedNumbers(Appendable out) throws IOException {
    this.out = out;
    out.append('"');
    packed =
        new DeflaterOutputStream(Base64.getEncoder().wrap(new AsText()), deflater, buffer.length);
  }

  void add(long number) throws IOException {
    if (size > buffer.length - LONGEST_NUMBER) {
      packed.write(buffer, 0, size);
      size = 0;
    }
    long rest = number;
    for (; (rest & ~0x7fL) != 0; rest >>>= 7) {
      buffer[size++] = (byte) (rest | 0x80);
    }
    buffer[size++] = (byte) rest;
  }

  /** Like values lie together in a column, and so pack better. */
  void column(int length, IntToLongFunction numbers) throws IOException {
    for (int i = 0; i < length; i++) {
      add(numbers.applyAsLong(i));
    }
  }

  @Override
  public void close() throws IOException {
    try (packed) {
      packed.write(buffer, 0, size);
    } finally {
      deflater.end();
    }
    out.append('"');
  }

  private final class AsText extends OutputStream {
    @Override
    public void write(int character) throws IOException {
      out.append((char) character);
    }

    @Override
    public void write(byte[] characters, int offset, int length) throws IOException {
      out.append(new String(characters, offset, length, UTF_8));
    }
  }
}
