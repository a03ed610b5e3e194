package io.stackweave.agent.internal.input.jfr.parser;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.function.LongFunction;

/**
 * A place in a chunk's bytes. Whatever does not fit in them, or in the format, ends in an {@link
 * IndexOutOfBoundsException}.
 */
final class Cursor {
  private static final int NULL = 0, EMPTY = 1, POOLED = 2, UTF8 = 3, CHARS = 4, LATIN1 = 5;

  /** Real types nest three deep, and the metadata's elements five. */
  static final int MOST_DEPTH = 32;

  private final ByteBuffer bytes;
  int at;

  Cursor(ByteBuffer bytes, int at) {
    this.bytes = bytes;
    this.at = at;
  }

  /** Seven bits a byte, lowest first; a ninth byte has eight. */
  long number() {
    int next = at;
    long value = 0;
    for (int shift = 0; shift < 56; shift += 7) {
      byte part = bytes.get(next++);
      value |= (part & 0x7fL) << shift;
      if (part >= 0) {
        at = next;
        return value;
      }
    }
    at = next + 1;
    return value | (bytes.get(next) & 0xffL) << 56;
  }

  /** A number of things that follow, each of which takes at least a byte. */
  int count() {
    long count = number();
    require(count >= 0 && count <= bytes.limit() - at);
    return (int) count;
  }

  /** Reads a record's size, which counts itself, and returns where the record ends. */
  int recordEnd() {
    int start = at;
    long size = number();
    require(size > at - start && size <= bytes.limit() - start);
    return start + (int) size;
  }

  /** Null is read as empty. */
  String text(LongFunction<String> pool) {
    return switch (bytes.get(at++)) {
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
    require(at >= 0 && at <= bytes.limit());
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

  private void skipNumbers(long count) {
    for (long left = count; left > 0; left--) {
      number();
    }
  }

  private void skipText() {
    switch (bytes.get(at++)) {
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
