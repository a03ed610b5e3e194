package io.stackweave.internal.output.otf2;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Definitions of one kind, whose ids run from 0 and are defined before they are used. */
final class Table<T> {
  private final ChunkReader in;
  private final String kind;
  private final List<T> values = new ArrayList<>();

  Table(ChunkReader in, String kind) {
    this.in = in;
    this.kind = kind;
  }

  void add(long id, T value) throws IOException {
    if (id != values.size()) {
      throw in.fault(kind + " " + id + " is defined where " + values.size() + " should be");
    }
    values.add(value);
  }

  T get(long id) throws IOException {
    if (id < 0 || id >= values.size()) {
      throw in.fault(kind + " " + id + " is used but not defined");
    }
    return values.get((int) id);
  }

  List<T> all() {
    return values;
  }
}
