package io.stackweave.internal.heap.hprof;

import java.util.ArrayList;
import java.util.List;

/**
 * How the JVM laid its objects out. A heap dump does not say, but its ids are addresses, so the
 * right layout is the one by which most objects end where the next begins.
 */
record ObjectLayout(int header, int reference, int arrayHeader, int alignment) {
  /** The likeliest first. */
  static List<ObjectLayout> candidates(int idBytes) {
    List<ObjectLayout> all = new ArrayList<>();
    if (idBytes == Integer.BYTES) {
      all.add(new ObjectLayout(8, 4, 12, 8));
    }
    for (int alignment : List.of(8, 16, 32)) {
      for (int reference : List.of(4, 8)) {
        all.add(new ObjectLayout(12, reference, 16, alignment));
        all.add(new ObjectLayout(8, reference, 12, alignment));
        all.add(new ObjectLayout(16, reference, 24, alignment));
        all.add(new ObjectLayout(16, reference, 20, alignment));
      }
    }
    return all;
  }

  long instance(long numberBytes, long references) {
    return aligned(header + numberBytes + references * reference);
  }

  long array(long length, int elementBytes) {
    return aligned(((arrayHeader + elementBytes - 1) & -elementBytes) + length * elementBytes);
  }

  private long aligned(long bytes) {
    return (bytes + alignment - 1) & -alignment;
  }
}
