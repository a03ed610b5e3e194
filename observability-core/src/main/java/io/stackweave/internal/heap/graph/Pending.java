package io.stackweave.internal.heap.graph;

import io.stackweave.internal.heap.scratch.MappedFile;
import io.stackweave.internal.heap.scratch.Scratch;

/** A stack of numbers, each with an object and a link. */
final class Pending {
  private static final int ENTRY = 16, OBJECT = 8, LINK = 12;

  final MappedFile file;
  long size;

  Pending(Scratch scratch) {
    file = scratch.file();
  }

  void push(long value, int object, int link) {
    setValue(size, value);
    file.putLong(ENTRY * size++ + OBJECT, (long) link << 32 | object);
  }

  void setValue(long index, long value) {
    file.putLong(ENTRY * index, value);
  }

  long value(long index) {
    return file.getLong(ENTRY * index);
  }

  int object(long index) {
    return file.getInt(ENTRY * index + OBJECT);
  }

  int link(long index) {
    return file.getInt(ENTRY * index + LINK);
  }
}
