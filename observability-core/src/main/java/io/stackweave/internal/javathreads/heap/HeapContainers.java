package io.stackweave.internal.javathreads.heap;

import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.hotspot.heap.JavaHeap;
import io.stackweave.internal.hotspot.heap.JavaHeap.Instance;
import io.stackweave.internal.javathreads.Containers;
import io.stackweave.internal.target.Unreadable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Spliterator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** The containers in a heap. An entry of the registry is its hash code. */
final class HeapContainers implements Containers<HeapThread, Integer> {
  private static final String PACKAGE = "jdk.internal.vm.";
  private static final String ALL = PACKAGE + "ThreadContainers";
  private static final String FLOCK = "jdk.internal.misc.ThreadFlock";
  private static final String ADDER = "java.util.concurrent.atomic.Striped64";
  private static final String CELL = ADDER + "$Cell";
  private static final int DEEPEST_SCOPE = 4096;

  /** The containers that have a set of their own, and its field. */
  private static final Map<String, String> SETS =
      Map.of(
          PACKAGE + "SharedThreadContainer",
          "virtualThreads",
          "java.util.concurrent.ThreadPerTaskExecutor",
          "threads");

  private final HeapThreads all;
  private final JavaHeap heap;
  private final HeapSet root, registry;

  HeapContainers(HeapThreads all) {
    this.all = all;
    heap = all.heap;
    root = new HeapSet(all, () -> inRoot("VTHREADS"));
    registry = new HeapSet(all, () -> all.staticField(ALL, "CONTAINER_REGISTRY"));
  }

  long untracked() {
    return all.objects
        .read(() -> all.sum(heap.expect(inRoot("VTHREAD_COUNT"), ADDER), "base", "cells", CELL))
        .orElse(0L);
  }

  /** A virtual thread of the root or of an executor, by its hash code alone. */
  @Nullable HeapThread find(long id) {
    Stream<HeapSet> executors = StreamSupport.stream(registry(), false).map(this::setOfEntry);
    return Stream.concat(Stream.of(root), executors)
        .map(set -> HeapThread.inSet(set, id))
        .filter(thread -> thread.state() != ThreadState.UNKNOWN)
        .findFirst()
        .orElse(null);
  }

  @Override
  public Spliterator<HeapThread> root() {
    return threadsOf(root);
  }

  @Override
  public Spliterator<Integer> registry() {
    return registry.members((hash, key) -> hash);
  }

  @Override
  public Spliterator<HeapThread> registered(Integer entry) {
    return threadsOf(setOfEntry(entry));
  }

  @Override
  public Collection<HeapThread> platformThreads() {
    return all.platformThreads();
  }

  @Override
  public List<Spliterator<HeapThread>> scopesOf(HeapThread owner) {
    int count = owner.ownedScopes ? owner.read(thread -> scopes(thread).size(), 0) : 0;
    return IntStream.range(0, count)
        .mapToObj(depth -> threadsOf(new HeapSet(all, () -> setOfScope(owner, depth))))
        .toList();
  }

  @Override
  public boolean isVirtual(HeapThread thread) {
    return thread.isVirtual();
  }

  private Spliterator<HeapThread> threadsOf(HeapSet set) {
    return set.members((hash, key) -> HeapThread.foundIn(set, key));
  }

  private long inRoot(String field) {
    long container = all.staticField(ALL, "ROOT_CONTAINER");
    return container == 0 ? 0 : all.staticField(heap.className(container), field);
  }

  private HeapSet setOfEntry(int hash) {
    return new HeapSet(
        all,
        () -> {
          long entry = registry.find(hash, key -> true);
          return entry == 0 ? 0 : setOf(heap.field(entry, "java.lang.ref.Reference", "referent"));
        });
  }

  private long setOfScope(HeapThread owner, int depth) {
    long thread = owner.address();
    List<Long> scopes = thread == 0 ? List.of() : scopes(heap.expect(thread, HeapThread.THREAD));
    return depth < scopes.size() ? setOf(scopes.get(depth)) : 0;
  }

  /** The outermost first, since its depth stays while others open and close. */
  private List<Long> scopes(Instance thread) {
    List<Long> scopes = new ArrayList<>();
    for (long scope = heap.reference(thread.field(HeapThread.LAST_SCOPE));
        scope != 0;
        scope = heap.field(scope, PACKAGE + "StackableScope", "previous")) {
      Unreadable.within(scopes.size(), 0, DEEPEST_SCOPE);
      scopes.add(0, scope);
    }
    return scopes;
  }

  private long setOf(long container) {
    String type = container == 0 ? "" : heap.className(container);
    if (type.equals(FLOCK + "$ThreadContainerImpl")) {
      return heap.field(heap.field(container, type, "flock"), FLOCK, "threads");
    }
    String field = SETS.get(type);
    return field == null ? 0 : heap.field(container, type, field);
  }
}
