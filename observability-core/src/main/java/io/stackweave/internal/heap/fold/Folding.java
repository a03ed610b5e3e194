package io.stackweave.internal.heap.fold;

import io.stackweave.internal.heap.graph.Catalog;
import io.stackweave.internal.heap.graph.Link;
import io.stackweave.internal.heap.graph.ObjectGraph;
import io.stackweave.internal.heap.graph.ShortestPaths;
import io.stackweave.internal.heap.scratch.Ints;
import io.stackweave.internal.heap.scratch.MappedFile;
import io.stackweave.internal.heap.scratch.Scratch;
import io.stackweave.internal.output.heap.HeapFrames;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;

/**
 * Gives each object its chain. Most continue their dominator's. A chain begins anew where there is
 * a better name for it: at a static field of a class that is in use, at a thread-local, and for
 * what several roots share, at a shortest path from one of them.
 */
final class Folding {
  /** What has less than this part of the heap gets no path of its own. */
  private static final int PATH_SHARE = 1000;

  private static final int MAX_PATHS = 64;
  private static final int KEYS_REMEMBERED = 1024;

  final Chains chains;
  final Loaders loaders;
  private final ObjectGraph graph;
  private final Catalog catalog;
  private final Scratch scratch;
  private final Ints dominators;
  private final ShortestPaths paths;

  /** By id: its chain. Until its turn comes, other than 0 only if its chain begins anew. */
  private final Ints chainOf;

  private final int classes, shared, soft, finalizers;

  /** Objects that no one root keeps, and that are alike. */
  private static final class Group {
    long bytes, largestBytes;
    int largest, chain;
  }

  Folding(ObjectGraph graph, Ints dominators, Scratch scratch) {
    this.graph = graph;
    this.dominators = dominators;
    this.scratch = scratch;
    catalog = graph.catalog();
    chains = new Chains(catalog, scratch);
    chainOf = scratch.ints();
    classes = chains.under(Chains.TOP, catalog.lastingClass);
    shared = chains.under(Chains.TOP, catalog.link(Link.Kind.ROOT, HeapFrames.SHARED));
    soft = chains.under(Chains.TOP, catalog.link(Link.Kind.SOFT, HeapFrames.SOFT));
    finalizers = chains.under(Chains.TOP, catalog.link(Link.Kind.FINALIZER, HeapFrames.FINALIZERS));
    loaders = new Loaders(graph);
    paths = new ShortestPaths(graph, scratch, id -> chainOf.get(id) == classes);
    beginAtClasses();
    beginAtThreadLocals();
    beginAtShared();
  }

  /** Adds every object to its chain. */
  void fold() {
    for (int id = 1; id < graph.size(); id++) {
      int chain = chainOf.get(id);
      if (chain == 0) {
        int holder = dominators.get(id);
        int link = graph.linkBetween(holder, id);
        int from = chainOf.get(holder);
        chain =
            from == classes && link >= 0 && catalog.link(link).kind() == Link.Kind.STATIC
                ? chains.next(Chains.TOP, -1, link, graph.type(id))
                : chains.next(from, holder == 0 ? -1 : graph.type(holder), link, graph.type(id));
        chainOf.set(id, chain);
      }
      chains.add(chain, graph.type(id), graph.bytes(id));
      scratch.step(id);
    }
    graph.nativeBytes((id, bytes) -> chains.addNative(chainOf.get(id), bytes));
  }

  /** Before {@link #fold}: a shortest path to an object, as a chain under another; else -1. */
  int pathTo(int id, int under) {
    List<ShortestPaths.Step> path = paths.to(id);
    int chain = under;
    int holderType = -1;
    for (ShortestPaths.Step step : path) {
      int known = chainOf.get(step.id());
      if (known != 0 && isThreadLocal(known)) {
        chain = chains.under(under, chains.frame(known));
      } else {
        chain = chains.next(chain, holderType, step.link(), graph.type(step.id()));
      }
      holderType = graph.type(step.id());
    }
    return path.isEmpty() ? -1 : chain;
  }

  private boolean isThreadLocal(int chain) {
    int frame = chains.frame(chain);
    return frame >= 0 && catalog.link(frame).name().startsWith(HeapFrames.THREAD_LOCAL);
  }

  /** A loader that one thing keeps, or that has a twin, may itself be the leak. */
  private void beginAtClasses() {
    for (ObjectGraph.LoadedClass one : graph.classes()) {
      boolean inUse =
          one.loader() == 0
              || graph.linkBetween(ObjectGraph.ROOT, one.id()) == catalog.lastingClass
              || (dominators.get(one.loader()) == ObjectGraph.ROOT
                  && !loaders.isDuplicate(one.loader()));
      if (inUse && one.id() < graph.strongSize()) {
        chainOf.set(one.id(), classes);
      }
    }
  }

  /** All threads' values of one {@code ThreadLocal} are one holder, named by its field. */
  private void beginAtThreadLocals() {
    Map<Integer, Integer> byKey = new HashMap<>();
    graph.threadLocals(
        (entry, key) -> {
          if (entry < graph.strongSize()) {
            if (byKey.size() > KEYS_REMEMBERED) {
              byKey.clear();
            }
            chainOf.set(entry, byKey.computeIfAbsent((int) key, this::threadLocal));
          }
        });
  }

  private int threadLocal(int key) {
    String[] field = {""};
    if (key != 0) {
      graph.referrers(
          key,
          (from, id) -> {
            Link link = catalog.link(id);
            boolean named = link.kind() == Link.Kind.FIELD && !link.name().startsWith("[");
            if (link.kind() == Link.Kind.STATIC || (named && field[0].isEmpty())) {
              field[0] = link.name();
            }
          });
    }
    return chains.under(Chains.TOP, catalog.link(Link.Kind.ROOT, HeapFrames.threadLocal(field[0])));
  }

  private void beginAtShared() {
    MappedFile retained = scratch.file();
    long large = sumUp(retained) / PATH_SHARE;
    int noPath = chains.under(shared, catalog.link(Link.Kind.ROOT, HeapFrames.NO_PATH));
    Map<Long, Group> groups = new HashMap<>();
    forEachShared(
        id -> {
          long bytes = retained.getLong(8L * id);
          Group group = groups.computeIfAbsent(key(id, bytes, large), first -> new Group());
          group.bytes += bytes;
          if (bytes > group.largestBytes) {
            group.largestBytes = bytes;
            group.largest = id;
          }
        });
    groups.values().stream()
        .filter(group -> group.bytes >= large && group.largest != 0)
        .sorted(Comparator.comparingLong(group -> -group.bytes))
        .limit(MAX_PATHS)
        .forEachOrdered(group -> group.chain = pathTo(group.largest, apart()));
    forEachShared(
        id -> {
          Group group = groups.get(key(id, retained.getLong(8L * id), large));
          int chain = group == null ? 0 : group.chain;
          chainOf.set(id, chain > 0 ? chain : chains.under(noPath, ~graph.type(id)));
        });
    retained.close();
    // What only soft references or finalizers keep stays apart, also when they share it.
    for (int id = graph.strongSize(); id < graph.size(); id++) {
      if (dominators.get(id) == ObjectGraph.ROOT) {
        chainOf.set(id, chains.under(id < graph.softSize() ? soft : finalizers, ~graph.type(id)));
      }
      scratch.step(id);
    }
  }

  /** A path may lead through another group, which must not seem to retain this one. */
  private int apart() {
    return chains.under(shared, catalog.unnamedLink());
  }

  /** Notes what each object retains whose chain begins anew, and returns the sum. */
  private long sumUp(MappedFile retained) {
    graph.nativeBytes((id, bytes) -> retained.putLong(8L * id, bytes));
    long total = 0;
    for (int id = graph.size() - 1; id > 0; id--) {
      long bytes = retained.getLong(8L * id) + graph.bytes(id);
      int holder = dominators.get(id);
      if (isTop(id) || chainOf.get(id) != 0) {
        retained.putLong(8L * id, bytes);
        total += bytes;
      } else {
        retained.addLong(8L * holder, bytes);
      }
      scratch.step(id);
    }
    return total;
  }

  /** One that is very large is a group by itself, since its path may be like no other's. */
  private long key(int id, long bytes, long large) {
    return bytes > 20 * large ? -id : (long) graph.link(id) << 32 | graph.type(id);
  }

  /** A class that is in use is as good as a root, so two of its static fields share as two do. */
  private boolean isTop(int id) {
    int holder = dominators.get(id);
    return holder == ObjectGraph.ROOT || chainOf.get(holder) == classes;
  }

  private void forEachShared(IntConsumer action) {
    for (int id = 1; id < graph.strongSize(); id++) {
      if (chainOf.get(id) == 0 && isTop(id) && graph.linkBetween(dominators.get(id), id) < 0) {
        action.accept(id);
      }
      scratch.step(id);
    }
  }
}
