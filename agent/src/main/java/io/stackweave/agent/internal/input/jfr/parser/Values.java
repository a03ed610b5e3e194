package io.stackweave.agent.internal.input.jfr.parser;

import org.jspecify.annotations.Nullable;

/**
 * The fields of an event or a constant. A field that its type lacks reads as 0, empty or null, so
 * none is required. A loop over many events asks for a field's index once.
 */
public sealed class Values permits Sequence {
  public static final int ABSENT = -1;

  final Chunk chunk;
  final Type type;
  final long[] values;

  Values(Chunk chunk, Type type) {
    this.chunk = chunk;
    this.type = type;
    values = new long[type.fields.length];
  }

  /** The index of the first of these fields that the type has, or {@link #ABSENT}. */
  public int field(String... names) {
    for (String name : names) {
      int field = type.indexOf(name);
      if (field != ABSENT) {
        return field;
      }
    }
    return ABSENT;
  }

  /** A number, a flag, or the key of a constant. */
  public long number(int field) {
    return field == ABSENT ? 0 : values[field];
  }

  public long number(String name) {
    return number(type.indexOf(name));
  }

  /** A length of time. */
  public long nanos(int field) {
    if (field == ABSENT) {
      return 0;
    }
    return type.fields[field].unit.equals("NANOSECONDS")
        ? values[field]
        : chunk.nanosOf(values[field]);
  }

  /** A moment, in nanoseconds since the epoch. */
  public long time(int field) {
    return field == ABSENT ? chunk.startNanos() : chunk.timeOf(values[field]);
  }

  /** A string, or a constant that only wraps one, such as a symbol or a state. */
  public String text(String name) {
    return text(type.indexOf(name), true);
  }

  /** The constant that a field refers to; null if the chunk does not have it. */
  public @Nullable Values constant(int field) {
    return constant(field, number(field));
  }

  /** The one that it would refer to with another key. */
  public @Nullable Values constant(int field, long key) {
    return field == ABSENT || !type.fields[field].isKey || type.fields[field].isArray
        ? null
        : chunk.constants().find(type.fields[field].type, key);
  }

  public @Nullable Values constant(String name) {
    return constant(type.indexOf(name));
  }

  /** The elements of an array of structures, such as a stack's frames. */
  public Sequence array(String name) {
    int index = type.indexOf(name);
    if (index == ABSENT || !type.fields[index].isArray || type.fields[index].isKey) {
      return new Sequence.Elements(chunk, Type.NONE, chunk.cursor(0), 0);
    }
    Cursor in = chunk.cursor((int) values[index]);
    return new Sequence.Elements(chunk, type.fields[index].type, in, in.count());
  }

  private String text(int index, boolean mayBeWrapped) {
    if (index == ABSENT || type.fields[index].isArray) {
      return "";
    }
    Field field = type.fields[index];
    if (field.type.encoding == Type.Encoding.TEXT) {
      return field.isKey
          ? chunk.constants().text(values[index])
          : chunk.cursor((int) values[index]).text(key -> chunk.constants().text(key));
    }
    Values wrapper = mayBeWrapped ? constant(index) : null;
    return wrapper == null || wrapper.values.length == 0 ? "" : wrapper.text(0, false);
  }
}
