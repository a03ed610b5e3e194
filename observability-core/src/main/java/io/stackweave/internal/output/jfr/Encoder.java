package io.stackweave.internal.output.jfr;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The bytes of one record, in JFR's encoding of numbers and text. */
final class Encoder {
  private static final int NULL_TEXT = 0;
  private static final int EMPTY_TEXT = 1;
  private static final int UTF8_TEXT = 3;
  private static final int LONGEST_NUMBER = 9;

  private byte[] bytes = new byte[64];
  private int size;

  /** Seven bits a byte, lowest first; a ninth byte has eight. */
  Encoder number(long value) {
    reserve(LONGEST_NUMBER);
    long rest = value;
    for (int count = 1; count < LONGEST_NUMBER && (rest & ~0x7fL) != 0; count++) {
      bytes[size++] = (byte) (rest | 0x80);
      rest >>>= 7;
    }
    bytes[size++] = (byte) rest;
    return this;
  }

  Encoder flag(boolean value) {
    return number(value ? 1 : 0);
  }

  Encoder text(@Nullable String value) {
    if (value == null) {
      return number(NULL_TEXT);
    }
    return value.isEmpty() ? number(EMPTY_TEXT) : utf8(value);
  }

  /** The JDK's parser reads an empty one as null, unless it has just read another in its place. */
  Encoder utf8(String value) {
    byte[] encoded = value.getBytes(UTF_8);
    return number(UTF8_TEXT).number(encoded.length).append(encoded, encoded.length);
  }

  Encoder append(Encoder other) {
    return append(other.bytes, other.size);
  }

  int size() {
    return size;
  }

  /** Writes the record after its size, which counts itself, and starts anew. Returns that size. */
  int moveTo(OutputStream out) throws IOException {
    int sizeBytes = 1;
    while (size + sizeBytes >= 1L << (7 * sizeBytes)) {
      sizeBytes++;
    }
    int total = size + sizeBytes;
    for (int i = 0; i < sizeBytes; i++) {
      out.write((total >>> (7 * i) & 0x7f) | (i + 1 < sizeBytes ? 0x80 : 0));
    }
    out.write(bytes, 0, size);
    clear();
    return total;
  }

  void clear() {
    size = 0;
  }

  private Encoder append(byte[] more, int length) {
    reserve(length);
    System.arraycopy(more, 0, bytes, size, length);
    size += length;
    return this;
  }

  private void reserve(int more) {
    if (size + more > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(size + more, 2 * bytes.length));
    }
  }
}
