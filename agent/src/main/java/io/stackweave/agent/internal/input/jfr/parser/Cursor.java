package io.stackweave.agent.internal.input.jfr.parser;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.function.LongFunction;

/**
 * A place in a chunk's bytes. Whatever does not fit in them, or in the format, ends in an {@link
 * IndexOutOfBoundsException}.
 */
final class Cursor {
  private static final int NULL = 0, EMPTY = 1, POOLED = 2, UTF8 = 3, CHARS = 4, LATIN1 = 5;
  private static final int LONGEST_NUMBER = 9, SMALLEST_WINDOW = 64, LARGEST_WINDOW = 16 << 10;
  private static final long HIGH_BITS = 0x8080808080808080L;

  /** Real types nest three deep, and the metadata's elements five. */
  static final int MOST_DEPTH = 32;

  private final ByteBuffer bytes;
  private final int limit;

  /** A copy of the bytes nearby. An array is read faster than a mapping, and compiled sooner. */
  private byte[] window = {};

  private int windowAt;
  int at;

  Cursor(ByteBuffer bytes, int at) {
    this.bytes = bytes;
    limit = bytes.limit();
    this.at = at;
  }

  /** Seven bits a byte, lowest first; a ninth byte has eight. */
  long number() {
    int next = inWindow();
    long value = 0;
    for (int shift = 0; shift < 56; shift += 7) {
      byte part = window[next++];
      value |= (part & 0x7fL) << shift;
      if (part >= 0) {
        at = windowAt + next;
        return value;
      }
    }
    at = windowAt + next + 1;
    return value | (window[next] & 0xffL) << 56;
  }

  /** A number of things that follow, each of which takes at least a byte. */
  int count() {
    long count = number();
    require(count >= 0 && count <= limit - at);
    return (int) count;
  }

  /** Reads a record's size, which counts itself, and returns where the record ends. */
  int recordEnd() {
    int start = at;
    long size = number();
    require(size > at - start && size <= limit - start);
    return start + (int) size;
  }

  /** Null is read as empty. */
  String text(LongFunction<String> pool) {
    return switch (nextByte()) {
      case NULL, EMPTY -> "";
      case POOLED -> pool.apply(number());
      case UTF8 -> encoded(UTF_8);
      case LATIN1 -> encoded(ISO_8859_1);
      case CHARS -> {
        char[] chars = new char[count()];
        for (int i = 0; i < chars.length; i++) {
          chars[i] = (char) number();
        }
        yield new String(chars);
      }
      default -> throw new IndexOutOfBoundsException(at);
    };
  }

  /** Reads a record's or constant's fields: a number or key as it is, and else where it begins. */
  void fields(Type type, long[] values) {
    Field[] fields = type.fields;
    for (int i = 0; i < fields.length; i++) {
      Field field = fields[i];
      if (field.isNumber) {
        values[i] = number();
      } else {
        values[i] = field.isByte ? bytes.get(at) : at;
        skip(field, 0);
      }
    }
  }

  void skip(Type type, int depth) {
    switch (type.encoding) {
      case NUMBER -> number();
      case BYTE -> at += 1;
      case FLOAT -> at += 4;
      case DOUBLE -> at += 8;
      case TEXT -> skipText();
      case FIELDS -> {
        require(depth < MOST_DEPTH && (depth == 0 || type.fields.length > 0));
        for (Field field : type.fields) {
          skip(field, depth);
        }
      }
    }
    require(at >= 0 && at <= limit);
  }

  void require(boolean holds) {
    if (!holds) {
      throw new IndexOutOfBoundsException(at);
    }
  }

  private void skip(Field field, int depth) {
    int count = field.isArray ? count() : 1;
    int numbers = field.isKey ? 1 : field.type.numbers;
    if (numbers > 0) {
      skipNumbers((long) count * numbers);
    } else {
      for (int i = 0; i < count; i++) {
        skip(field.type, depth + 1);
      }
    }
  }

  /** Eight bytes at a time, since most of a file can be the frames of stacks that nobody needs. */
  private void skipNumbers(long count) {
    long left = count;
    int next = at;
    // The bytes of a number that the last eight left unfinished.
    int begun = 0;
    while (left >= Long.BYTES && next <= limit - Long.BYTES) {
      long ends = ~bytes.getLong(next) & HIGH_BITS;
      if (begun + (Long.numberOfLeadingZeros(ends) >> 3) < Long.BYTES) {
        next += Long.BYTES;
        left -= Long.bitCount(ends);
        begun = Long.numberOfTrailingZeros(ends) >> 3;
      } else {
        next += LONGEST_NUMBER - begun;
        left--;
        begun = 0;
      }
    }
    at = next - begun;
    for (; left > 0; left--) {
      number();
    }
  }

  /** The index of this place, from which a whole number can be read. Zeros follow the last byte. */
  private int inWindow() {
    int index = at - windowAt;
    return index >= 0 && index <= window.length - LONGEST_NUMBER && at < limit
        ? index
        : moveWindow();
  }

  /** It grows, since most cursors read one small constant, and a few read the whole chunk. */
  private int moveWindow() {
    require(at >= 0 && at < limit);
    if (window.length < LARGEST_WINDOW) {
      window = new byte[Math.max(SMALLEST_WINDOW, 4 * window.length)];
    }
    int length = Math.min(window.length, limit - at);
    bytes.get(at, window, 0, length);
    Arrays.fill(window, length, window.length, (byte) 0);
    windowAt = at;
    return 0;
  }

  private byte nextByte() {
    int index = inWindow();
    at++;
    return window[index];
  }

  private void skipText() {
    switch (nextByte()) {
      case NULL, EMPTY -> {}
      case POOLED -> number();
      case UTF8, LATIN1 -> {
        int length = count();
        at += length;
      }
      case CHARS -> skipNumbers(count());
      default -> require(false);
    }
  }

  private String encoded(Charset charset) {
    byte[] text = new byte[count()];
    bytes.get(at, text);
    at += text.length;
    return new String(text, charset);
  }
}
