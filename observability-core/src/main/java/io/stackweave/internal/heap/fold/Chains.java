package io.stackweave.internal.heap.fold;

import io.stackweave.internal.heap.graph.Catalog;
import io.stackweave.internal.heap.graph.Link;
import io.stackweave.internal.heap.graph.Type;
import io.stackweave.internal.heap.scratch.Ints;
import io.stackweave.internal.heap.scratch.MappedFile;
import io.stackweave.internal.heap.scratch.Scratch;
import io.stackweave.internal.output.heap.HeapFrames;

/**
 * The tree of folded chains, with the bytes and objects at each. A chain ends in a link or in a
 * type. There may be nearly as many as objects, so they too are in mapped files.
 */
final class Chains {
  static final int TOP = 0;
  private static final int MAX_DEPTH = 96;

  // A row: the parent, the frame, the chain that stands for it, the depth, bytes and objects.
  private static final int ROW = 32, FRAME = 4, ALIAS = 8, DEPTH = 12, BYTES = 16, COUNT = 24;

  private final Catalog catalog;
  private final Scratch scratch;
  private final MappedFile rows;
  private final int deeper, nativeMemory;
  private Ints index;
  private long mask = (1 << 12) - 1;
  private int size = 1;

  Chains(Catalog catalog, Scratch scratch) {
    this.catalog = catalog;
    this.scratch = scratch;
    rows = scratch.file();
    index = scratch.ints();
    deeper = catalog.link(Link.Kind.FIELD, HeapFrames.DEEPER);
    nativeMemory = catalog.link(Link.Kind.FIELD, HeapFrames.NATIVE);
  }

  int size() {
    return size;
  }

  int parent(int chain) {
    return rows.getInt((long) ROW * chain);
  }

  /** A link, or the complement of a type. */
  int frame(int chain) {
    return rows.getInt((long) ROW * chain + FRAME);
  }

  long bytes(int chain) {
    return rows.getLong((long) ROW * chain + BYTES);
  }

  /** The objects of its own type; not the nodes that were folded into it. */
  long count(int chain) {
    return rows.getLong((long) ROW * chain + COUNT);
  }

  void add(int chain, int type, long bytes) {
    rows.addLong((long) ROW * chain + BYTES, bytes);
    if (frame(chain) == ~type) {
      rows.addLong((long) ROW * chain + COUNT, 1);
    }
  }

  void addNative(int chain, long bytes) {
    rows.addLong((long) ROW * under(chain, nativeMemory) + BYTES, bytes);
  }

  /**
   * The chain of an object, given that of the one that holds it.
   *
   * @param holderType -1 for a root
   * @param link -1 if the holder keeps it by several ways, and by none directly
   */
  int next(int chain, int holderType, int link, int type) {
    boolean named = link >= 0 && link != catalog.element;
    if (holderType >= 0 && isPartOf(holderType, link, named, type)) {
      return chain;
    }
    return under(named ? under(chain, link) : chain, ~type);
  }

  int under(int parent, int frame) {
    long slot = slot(parent, frame);
    int chain = index.get(slot);
    return rows.getInt((long) ROW * (chain == 0 ? create(parent, frame, slot) : chain) + ALIAS);
  }

  private boolean isPartOf(int holderType, int link, boolean named, int type) {
    Type.Kind holder = catalog.type(holderType).kind();
    return switch (catalog.type(type).kind()) {
      case NODE -> !named && (holder == Type.Kind.COLLECTION || holder == Type.Kind.NODE);
      case OBJECT_ARRAY, COLLECTION -> holder == Type.Kind.COLLECTION && link == catalog.element;
      case PRIMITIVE_ARRAY -> holder == Type.Kind.STRING;
      default -> false;
    };
  }

  private int create(int parent, int frame, long slot) {
    int chain = size++;
    long row = (long) ROW * chain;
    int depth = rows.getInt((long) ROW * parent + DEPTH) + 1;
    rows.putInt(row, parent);
    rows.putInt(row + FRAME, frame);
    rows.putInt(row + DEPTH, depth);
    index.set(slot, chain);
    if (2L * size > mask) {
      grow();
    }
    int alias = frame < 0 ? repeated(parent, frame, chain) : chain;
    if (parent != TOP && frame(parent) == deeper) {
      alias = parent;
    } else if (alias == chain && depth > MAX_DEPTH && frame != deeper) {
      alias = under(parent, deeper);
    }
    rows.putInt(row + ALIAS, alias);
    return chain;
  }

  /** Folds lists and trees: a type that holds itself, or a field and type that have come before. */
  private int repeated(int parent, int typeFrame, int chain) {
    boolean byField = parent != TOP && frame(parent) >= 0;
    int holder = byField ? parent(parent) : parent;
    Type.Kind kind = catalog.type(~typeFrame).kind();
    if (holder != TOP && frame(holder) == typeFrame && kind != Type.Kind.COLLECTION) {
      return holder;
    }
    for (int above = holder; byField && above != TOP; above = parent(above)) {
      if (frame(above) == typeFrame
          && parent(above) != TOP
          && frame(parent(above)) == frame(parent)) {
        return above;
      }
    }
    return chain;
  }

  private long slot(int parent, int frame) {
    long key = (long) parent << 32 | Integer.toUnsignedLong(frame);
    for (long slot = (key * 0x9E3779B97F4A7C15L) >>> Long.numberOfLeadingZeros(mask); ; slot++) {
      int chain = index.get(slot & mask);
      if (chain == 0 || (parent(chain) == parent && frame(chain) == frame)) {
        return slot & mask;
      }
    }
  }

  private void grow() {
    index.file().close();
    index = scratch.ints();
    mask = 4 * mask + 3;
    for (int chain = 1; chain < size; chain++) {
      index.set(slot(parent(chain), frame(chain)), chain);
      scratch.step(chain);
    }
  }
}
