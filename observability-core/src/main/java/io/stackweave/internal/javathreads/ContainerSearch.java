package io.stackweave.internal.javathreads;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Spliterator;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;

/**
 * Visits the virtual threads in {@link Containers}, or a fair part of them.
 *
 * <p>Each keeps its threads in a hash set. Splitting its spliterator and tossing a coin for one
 * half, k times, takes every thread with a chance of exactly 1 in 2^k, and touches no other. A
 * virtual thread's hash code is its id, so neighbours in the set are alike, and much of it is
 * empty. That is why the set is first cut into stretches, and each has its own coins.
 */
public final class ContainerSearch<T, R> {
  /** However the budget stands, a container may give this many. */
  private static final int SMALLEST_SHARE = 4;

  private static final int MAX_STRETCHES = 64;

  /** Some of a set, of which each stands for {@code weight} of it. */
  private record Part<M>(Spliterator<M> members, long size, long weight) {
    Part(Spliterator<M> members, long weight) {
      this(members, members.estimateSize(), weight);
    }
  }

  private final Containers<T, R> containers;
  private final ObjLongConsumer<T> visitor;
  private List<Part<T>> parts = new ArrayList<>();
  private long budget;

  private ContainerSearch(Containers<T, R> containers, int budget, ObjLongConsumer<T> visitor) {
    this.containers = containers;
    this.budget = budget;
    this.visitor = visitor;
  }

  /** See {@link JavaThreadList#visit}. */
  public static <T, R> void visit(
      Containers<T, R> containers, int budget, ObjLongConsumer<T> visitor) {
    ContainerSearch<T, R> search = new ContainerSearch<>(containers, budget, visitor);
    search.add(containers.root(), 1);
    pick(
        new Part<>(containers.registry(), 1),
        Math.max(SMALLEST_SHARE, budget / 2),
        (entry, weight) -> search.add(containers.registered(entry), weight));
    containers.platformThreads().forEach(owner -> search.addScopesOf(owner, 1));
    while (!search.parts.isEmpty()) {
      search.visitParts();
    }
  }

  /** The small ones go first and are seen whole, so that a crowd elsewhere does not blur them. */
  private void visitParts() {
    List<Part<T>> level = parts;
    parts = new ArrayList<>();
    level.sort(Comparator.comparingLong(Part::size));
    for (int i = 0; i < level.size(); i++) {
      pick(level.get(i), Math.max(SMALLEST_SHARE, budget / (level.size() - i)), this::found);
    }
  }

  private void found(T thread, long weight) {
    if (containers.isVirtual(thread)) {
      budget--;
      addScopesOf(thread, weight);
      visitor.accept(thread, weight);
    }
  }

  private void addScopesOf(T owner, long weight) {
    List<Spliterator<T>> scopes = containers.scopesOf(owner);
    if (!scopes.isEmpty()) {
      scopes.forEach(scope -> add(scope, weight));
    }
  }

  private void add(Spliterator<T> threads, long weight) {
    if (threads.estimateSize() > 0) {
      parts.add(new Part<>(threads, weight));
    }
  }

  private static <M> void pick(Part<M> part, long most, ObjLongConsumer<M> action) {
    int halvings = 0;
    while (part.size() >> halvings > most) {
      halvings++;
    }
    long stretches = halvings == 0 ? 1 : Math.min(MAX_STRETCHES, most / SMALLEST_SHARE);
    pick(part.members(), stretches, halvings, part.weight(), action);
  }

  private static <M> void pick(
      Spliterator<M> members,
      long stretches,
      int halvings,
      long weight,
      ObjLongConsumer<M> action) {
    Spliterator<M> half = stretches > 1 ? members.trySplit() : null;
    if (half == null) {
      pickFromStretch(members, halvings, weight, action);
    } else {
      pick(half, stretches / 2, halvings, weight, action);
      pick(members, stretches / 2, halvings, weight, action);
    }
  }

  private static <M> void pickFromStretch(
      Spliterator<M> stretch, int halvings, long weight, ObjLongConsumer<M> action) {
    long coins = ThreadLocalRandom.current().nextLong();
    Spliterator<M> members = stretch;
    int tossed = 0;
    for (Spliterator<M> half; tossed < halvings && (half = members.trySplit()) != null; tossed++) {
      members = (coins >> tossed & 1) == 0 ? members : half;
    }
    // The action stays out of the JDK's loop, or the JIT would compile it into that shared code.
    List<M> next = new ArrayList<>(1);
    Consumer<M> take = next::add;
    while (members.tryAdvance(take)) {
      action.accept(next.remove(0), weight << tossed);
    }
  }
}
