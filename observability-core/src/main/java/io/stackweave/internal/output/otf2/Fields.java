package io.stackweave.internal.output.otf2;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.stackweave.otf2.AttributeValue;
import java.util.Arrays;

/** Fields in OTF2's encodings, little-endian, in a buffer that is used again and again. */
final class Fields {
  private byte[] bytes = new byte[256];
  private int size;

  Fields clear() {
    size = 0;
    return this;
  }

  byte[] array() {
    return bytes;
  }

  int size() {
    return size;
  }

  Fields u8(int value) {
    reserve(1);
    bytes[size++] = (byte) value;
    return this;
  }

  Fields u32(int value) {
    return fixed(value, 4);
  }

  Fields u64(long value) {
    return fixed(value, 8);
  }

  Fields c32(int value) {
    reserve(1 + Integer.BYTES);
    size = c32(bytes, size, value);
    return this;
  }

  /** The same into an array that has room. Returns where it ends. */
  static int c32(byte[] into, int at, int value) {
    if (value == -1) {
      into[at] = (byte) Otf2.ESCAPE;
      return at + 1;
    }
    // No loop: the bytes past the length are overwritten by what comes next.
    int length = (Integer.SIZE + 7 - Integer.numberOfLeadingZeros(value)) / 8;
    into[at] = (byte) length;
    into[at + 1] = (byte) value;
    into[at + 2] = (byte) (value >> 8);
    into[at + 3] = (byte) (value >> 16);
    into[at + 4] = (byte) (value >> 24);
    return at + 1 + length;
  }

  Fields c64(long value) {
    return value == -1 ? u8(Otf2.ESCAPE) : compressed(value);
  }

  Fields string(String text) {
    byte[] utf8 = text.getBytes(UTF_8);
    return raw(utf8, utf8.length).u8(0);
  }

  /** A type and a value of it. */
  Fields value(int type, long bits) {
    u8(type);
    return switch (type) {
      case AttributeValue.UINT8 -> u8((int) bits);
      case AttributeValue.UINT32, AttributeValue.STRING -> c32((int) bits);
      case AttributeValue.UINT64 -> c64(bits);
      case AttributeValue.INT32 -> compressed(bits & 0xffffffffL);
      case AttributeValue.INT64 -> compressed(bits);
      default -> throw new IllegalArgumentException("Values of type " + type + " are not written");
    };
  }

  /** A record: its id, its length and its fields. */
  Fields record(int id, Fields payload) {
    u8(id);
    if (payload.size < Otf2.ESCAPE) {
      u8(payload.size);
    } else {
      u8(Otf2.ESCAPE).u64(payload.size);
    }
    return raw(payload.bytes, payload.size);
  }

  private Fields compressed(long value) {
    int length = (Long.SIZE - Long.numberOfLeadingZeros(value) + 7) / 8;
    return u8(length).fixed(value, length);
  }

  private Fields fixed(long value, int length) {
    reserve(length);
    for (int i = 0; i < length; i++) {
      bytes[size++] = (byte) (value >>> (8 * i));
    }
    return this;
  }

  private Fields raw(byte[] more, int length) {
    reserve(length);
    System.arraycopy(more, 0, bytes, size, length);
    size += length;
    return this;
  }

  private void reserve(int length) {
    if (size + length > bytes.length) {
      bytes = Arrays.copyOf(bytes, 2 * (size + length));
    }
  }
}
