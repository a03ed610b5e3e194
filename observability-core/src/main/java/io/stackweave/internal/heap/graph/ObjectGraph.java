package io.stackweave.internal.heap.graph;

import io.stackweave.internal.heap.scratch.Ints;
import io.stackweave.internal.heap.scratch.Scratch;
import java.util.ArrayList;
import java.util.List;

/**
 * The reachable objects, numbered in the order of a depth-first search. It keeps that search's tree
 * and, for each object, the other references to it. Object 0 stands above all roots.
 *
 * <p>Weaker roots are followed later, and keep only what nothing stronger does: first threads'
 * stacks, then soft references, then finalizers. So a thread that happens to be inside a map does
 * not share it with the field that holds it.
 */
public final class ObjectGraph {
  public static final int ROOT = 0;

  /** An id must fit in an object's header, beside two bits. */
  private static final int MAX_OBJECTS = (1 << 30) - 1;

  private static final long MAX_EDGES = Integer.MAX_VALUE;

  /** A {@code java.lang.Class}, with the id of its loader, or 0. */
  public record LoadedClass(int id, String name, int loader) {}

  /** Hears of the references to an object. */
  public interface Referrers {
    void referrer(int id, int link);
  }

  /** Hears of objects that each have a number. */
  public interface Pairs {
    void pair(int id, long value);
  }

  private final HeapSource source;
  private final Catalog catalog;
  private final Scratch scratch;
  private final Ints parents, links, types, words, firstEdges;

  /** Each has its object, its link and the next edge to the same target. Edge 0 is none. */
  private final Ints edges;

  private final Pending pending, locals, soft, finalizable, threadLocals, nativeBytes;
  private final List<LoadedClass> classes = new ArrayList<>();
  private final List<Long> loaderAddresses = new ArrayList<>();
  private int size = 1;
  private long edgeCount = 1;
  private int strongSize, softSize;
  private long dangling, totalBytes;

  private final class Reader implements HeapSource.Visitor {
    int from = ROOT;

    @Override
    public void reference(long address, int link) {
      switch (catalog.link(link).kind()) {
        case WEAK -> {}
        case THREAD_LOCAL_KEY -> threadLocals.push(address, from, link);
        case LOCAL -> locals.push(address, ROOT, link);
        case SOFT -> soft.push(address, ROOT, link);
        case FINALIZER -> finalizable.push(address, ROOT, link);
        default -> pending.push(address, from, link);
      }
      scratch.step(pending.size + 1);
    }

    @Override
    public void object(int type, long bytes) {
      from = size;
      types.set(size, type);
      words.set(size, (int) (bytes >>> 3));
      totalBytes += bytes(size);
    }

    @Override
    public void definesClass(String name, long loader) {
      classes.add(new LoadedClass(size, name, 0));
      loaderAddresses.add(loader);
    }

    @Override
    public void ownsNative(long bytes) {
      nativeBytes.push(bytes, size, 0);
    }
  }

  public ObjectGraph(HeapSource source, Scratch scratch) {
    this.source = source;
    this.scratch = scratch;
    catalog = source.catalog();
    parents = scratch.ints();
    links = scratch.ints();
    types = scratch.ints();
    words = scratch.ints();
    firstEdges = scratch.ints();
    edges = scratch.ints();
    pending = new Pending(scratch);
    locals = new Pending(scratch);
    soft = new Pending(scratch);
    finalizable = new Pending(scratch);
    threadLocals = new Pending(scratch);
    nativeBytes = new Pending(scratch);
    search();
  }

  public Catalog catalog() {
    return catalog;
  }

  /** The number of objects, with {@link #ROOT}. */
  public int size() {
    return size;
  }

  /** The objects below this id are strongly reachable. */
  public int strongSize() {
    return strongSize;
  }

  /** The objects from this id on only wait for a finalizer. */
  public int softSize() {
    return softSize;
  }

  public long totalBytes() {
    return totalBytes;
  }

  /** How many references lead to no object. */
  public long dangling() {
    return dangling;
  }

  public int parent(int id) {
    return parents.get(id);
  }

  /** How its parent refers to it. */
  public int link(int id) {
    return links.get(id);
  }

  public int type(int id) {
    return types.get(id);
  }

  public long bytes(int id) {
    return Integer.toUnsignedLong(words.get(id)) << 3;
  }

  public List<LoadedClass> classes() {
    return classes;
  }

  /** Its parent first. */
  public void referrers(int id, Referrers each) {
    each.referrer(parent(id), link(id));
    for (int edge = firstEdge(id); edge != 0; edge = nextEdge(edge)) {
      each.referrer(edgeSource(edge), edges.get(3L * edge + 1));
    }
  }

  /** How one object refers to another; -1 if it does not. */
  public int linkBetween(int from, int to) {
    if (parent(to) == from) {
      return link(to);
    }
    for (int edge = firstEdge(to); edge != 0; edge = nextEdge(edge)) {
      if (edgeSource(edge) == from) {
        return edges.get(3L * edge + 1);
      }
    }
    return -1;
  }

  /** Each entry of a thread's map, with the id of its {@code ThreadLocal}, or 0. */
  public void threadLocals(Pairs each) {
    forEach(threadLocals, each);
  }

  /** Each direct buffer that owns memory, with its bytes. */
  public void nativeBytes(Pairs each) {
    forEach(nativeBytes, each);
  }

  int firstEdge(int id) {
    return firstEdges.get(id);
  }

  int nextEdge(int edge) {
    return edges.get(3L * edge + 2);
  }

  int edgeSource(int edge) {
    return edges.get(3L * edge);
  }

  private static void forEach(Pending pairs, Pairs each) {
    for (long at = 0; at < pairs.size; at++) {
      each.pair(pairs.object(at), pairs.value(at));
    }
  }

  private void search() {
    Reader reader = new Reader();
    source.roots(reader);
    follow(reader, pending);
    follow(reader, locals);
    strongSize = size;
    follow(reader, soft);
    softSize = size;
    while (finalizable.size + soft.size > 0) {
      follow(reader, finalizable.size > 0 ? finalizable : soft);
    }
    pending.file.close();
    for (int at = 0; at < classes.size(); at++) {
      LoadedClass one = classes.get(at);
      classes.set(at, new LoadedClass(one.id(), one.name(), idOf(loaderAddresses.get(at))));
    }
    for (long at = 0; at < threadLocals.size; at++) {
      threadLocals.setValue(at, idOf(threadLocals.value(at)));
    }
  }

  private int idOf(long address) {
    int id = address == 0 ? 0 : source.idOf(address);
    return id < size ? id : 0;
  }

  /** Follows some roots, also those of their kind that are found meanwhile. */
  private void follow(Reader reader, Pending roots) {
    int first = size;
    for (long steps = 0; ; steps++) {
      scratch.step(steps);
      Pending next = pending.size > 0 ? pending : roots;
      if (next.size == 0) {
        return;
      }
      long top = --next.size;
      int from = next.object(top);
      int link = next.link(top);
      int id = source.visit(next.value(top), size, reader);
      if (id == size) {
        parents.set(id, from);
        links.set(id, link);
        requireBelow(++size, MAX_OBJECTS);
      } else if (id == HeapSource.NO_OBJECT) {
        dangling += from == ROOT || link == catalog.frozenStack ? 0 : 1;
      } else if (id >= first && id != from) {
        addEdge(from, id, link);
      }
    }
  }

  private void addEdge(int from, int to, int link) {
    edges.set(3 * edgeCount, from);
    edges.set(3 * edgeCount + 1, link);
    edges.set(3 * edgeCount + 2, firstEdges.get(to));
    firstEdges.set(to, (int) edgeCount);
    requireBelow(++edgeCount, MAX_EDGES);
  }

  private static void requireBelow(long count, long limit) {
    if (count >= limit) {
      throw new IllegalStateException(
          "The heap has over a billion objects, or two billion references, which is too many");
    }
  }
}
