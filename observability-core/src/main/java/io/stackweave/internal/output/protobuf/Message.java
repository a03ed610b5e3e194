package io.stackweave.internal.output.protobuf;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;

/** A protobuf message, encoded as its fields are added. */
public final class Message {
  private static final int VARINT = 0;
  private static final int FIXED64 = 1;
  private static final int LENGTH_DELIMITED = 2;

  private byte[] buffer = new byte[32];
  private int size;

  /** Adds an integer, unless it is the default, 0. */
  public Message number(int field, long value) {
    return value == 0 ? this : explicitNumber(field, value);
  }

  /** Adds an integer even if it is 0, as a member of a {@code oneof} needs. */
  public Message explicitNumber(int field, long value) {
    tag(field, VARINT);
    varint(value);
    return this;
  }

  public Message fixed64(int field, long value) {
    tag(field, FIXED64);
    reserve(Long.BYTES);
    for (int shift = 0; shift < Long.SIZE; shift += Byte.SIZE) {
      buffer[size++] = (byte) (value >>> shift);
    }
    return this;
  }

  /** Adds a packed repeated field, unless it is empty. */
  public Message numbers(int field, long... values) {
    Message packed = new Message();
    for (long value : values) {
      packed.varint(value);
    }
    return values.length == 0 ? this : message(field, packed);
  }

  /** Adds text. A lone surrogate, which UTF-8 cannot hold, becomes a question mark. */
  public Message text(int field, String value) {
    return bytes(field, value.getBytes(UTF_8));
  }

  public Message bytes(int field, byte[] value) {
    return delimited(field, value, value.length);
  }

  public Message message(int field, Message value) {
    return delimited(field, value.buffer, value.size);
  }

  /** Adds the tag and the length of a message, whose bytes the caller writes after these. */
  public Message opening(int field, long length) {
    tag(field, LENGTH_DELIMITED);
    varint(length);
    return this;
  }

  /** Adds all fields of another message. */
  public Message merge(Message other) {
    append(other.buffer, other.size);
    return this;
  }

  Message merge(byte[] encoded) {
    append(encoded, encoded.length);
    return this;
  }

  public int size() {
    return size;
  }

  public byte[] toBytes() {
    return Arrays.copyOf(buffer, size);
  }

  public void writeTo(OutputStream out) throws IOException {
    out.write(buffer, 0, size);
  }

  private Message delimited(int field, byte[] value, int length) {
    opening(field, length);
    append(value, length);
    return this;
  }

  private void tag(int field, int wireType) {
    varint((long) field << 3 | wireType);
  }

  private void varint(long value) {
    reserve(10);
    long rest = value;
    for (; (rest & ~0x7fL) != 0; rest >>>= 7) {
      buffer[size++] = (byte) (rest | 0x80);
    }
    buffer[size++] = (byte) rest;
  }

  private void append(byte[] value, int length) {
    reserve(length);
    System.arraycopy(value, 0, buffer, size, length);
    size += length;
  }

  private void reserve(int more) {
    if (size + more > buffer.length) {
      buffer = Arrays.copyOf(buffer, Math.max(size + more, 2 * buffer.length));
    }
  }
}
