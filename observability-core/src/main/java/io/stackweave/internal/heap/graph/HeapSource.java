package io.stackweave.internal.heap.graph;

import java.util.List;

/**
 * The objects of a heap at one moment: in a JVM's memory, or in a heap dump. An object is known by
 * its address, and what a reference holds is not trusted to be one.
 */
public interface HeapSource {
  int NO_OBJECT = -1;

  /** Hears of references. The numbers of links and types are those of the {@link Catalog}. */
  interface References {
    void reference(long address, int link);
  }

  /** Hears of one object: first {@link #object}, then the rest. */
  interface Visitor extends References {
    void object(int type, long bytes);

    /** It is a {@code java.lang.Class}. The bootstrap loader is 0. */
    default void definesClass(String name, long loader) {}

    /** It is a direct buffer that owns so much memory. */
    default void ownsNative(long bytes) {}
  }

  Catalog catalog();

  /** Reports every root. */
  void roots(References roots);

  /**
   * An object's id. One that has none yet gets the id that is offered, and is told to the visitor.
   *
   * @return {@link #NO_OBJECT} if there is none at the address
   */
  int visit(long address, int offeredId, Visitor visitor);

  /** 0 unless it has been visited. */
  int idOf(long address);

  /** The bytes of all objects that were not visited, given those of all that were. */
  long garbageBytes(long visitedBytes);

  /** What a reader should know about all that was read, given how many references led nowhere. */
  List<String> notes(long dangling);

  /** Nothing more will be asked. Files that are cut off now need not be written to disk. */
  default void release() {}
}
