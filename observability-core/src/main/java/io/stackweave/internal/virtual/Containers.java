package io.stackweave.internal.virtual;

import java.lang.invoke.MethodHandle;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.Spliterator;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds virtual threads where the JDK's own thread dump does: in the root container, in the
 * registered ones, which are executors, and in those that a thread owns, which are task scopes.
 *
 * <p>Each keeps its threads in a hash set. Splitting its spliterator and tossing a coin for one
 * half, k times, takes every thread with a chance of exactly 1 in 2^k, and touches no other. A
 * virtual thread's hash code is its id, so neighbours in the set are alike, and much of it is
 * empty. That is why the set is first cut into stretches, and each has its own coins.
 */
final class Containers {
  private static final String PACKAGE = "jdk.internal.vm.";
  private static final Class<?> ALL = Internals.type(PACKAGE + "ThreadContainers");
  private static final Class<?> CONTAINER = Internals.type(PACKAGE + "ThreadContainer");
  private static final Class<?> SHARED = Internals.type(PACKAGE + "SharedThreadContainer");
  private static final Object ROOT = Internals.staticField(ALL, "ROOT_CONTAINER");
  private static final Set<?> REGISTRY = (Set<?>) Internals.staticField(ALL, "CONTAINER_REGISTRY");
  private static final boolean TRACKS_ALL =
      (Boolean) Internals.staticField(ALL, "TRACK_ALL_THREADS");
  private static final Object IN_ROOT =
      Internals.staticField(ROOT.getClass(), TRACKS_ALL ? "VTHREADS" : "VTHREAD_COUNT");
  private static final MethodHandle THREADS = Internals.method(CONTAINER, "threads");
  private static final MethodHandle PLATFORM = Internals.method(Thread.class, "getAllThreads");
  private static final long IN_SHARED = Internals.offset(SHARED, "virtualThreads");
  private static final long LAST_SCOPE = Internals.offset(Thread.class, "headStackableScopes");
  private static final long PREVIOUS_SCOPE =
      Internals.offset(Internals.type(PACKAGE + "StackableScope"), "previous");

  /** However the budget stands, a container may give this many. */
  private static final int SMALLEST_SHARE = 4;

  private static final int MAX_STRETCHES = 64;

  /** Some of a set, of which each stands for {@code weight} of it. */
  private record Part(Spliterator<?> members, long size, long weight) {
    Part(Spliterator<?> members, long weight) {
      this(members, members.estimateSize(), weight);
    }
  }

  private final ObjLongConsumer<Thread> visitor;
  private List<Part> parts = new ArrayList<>();
  private long budget;

  private Containers(int budget, ObjLongConsumer<Thread> visitor) {
    this.budget = budget;
    this.visitor = visitor;
  }

  /** How many live virtual threads are in no set. */
  static long untracked() {
    return TRACKS_ALL ? 0 : ((Number) IN_ROOT).longValue();
  }

  static void visit(int budget, ObjLongConsumer<Thread> visitor) {
    Containers search = new Containers(budget, visitor);
    if (TRACKS_ALL) {
      search.parts.add(new Part(((Set<?>) IN_ROOT).spliterator(), 1));
    }
    pick(
        new Part(REGISTRY.spliterator(), 1),
        Math.max(SMALLEST_SHARE, budget / 2),
        (registered, weight) -> search.addContainer(((Reference<?>) registered).get(), weight));
    for (Thread owner : (Thread[]) Objects.requireNonNull(Internals.call(PLATFORM, null))) {
      search.addScopesOf(owner, 1);
    }
    while (!search.parts.isEmpty()) {
      search.visitParts();
    }
  }

  /** The small ones go first and are seen whole, so that a crowd elsewhere does not blur them. */
  private void visitParts() {
    List<Part> level = parts;
    parts = new ArrayList<>();
    level.sort((one, other) -> Long.compare(one.size(), other.size()));
    for (int i = 0; i < level.size(); i++) {
      pick(level.get(i), Math.max(SMALLEST_SHARE, budget / (level.size() - i)), this::found);
    }
  }

  private void found(Object member, long weight) {
    if (member instanceof Thread thread && VirtualThreads.isVirtual(thread)) {
      budget--;
      addScopesOf(thread, weight);
      visitor.accept(thread, weight);
    }
  }

  private void addScopesOf(Thread owner, long weight) {
    for (Object scope = Internals.reference(owner, LAST_SCOPE);
        scope != null;
        scope = Internals.reference(scope, PREVIOUS_SCOPE)) {
      if (CONTAINER.isInstance(scope)) {
        addContainer(scope, weight);
      }
    }
  }

  private void addContainer(@Nullable Object container, long weight) {
    if (container == null) {
      return;
    }
    // A thread pool's stream would search all platform threads, and cannot be split.
    if (!SHARED.isInstance(container)) {
      Stream<?> threads = (Stream<?>) Objects.requireNonNull(Internals.call(THREADS, container));
      parts.add(new Part(threads.parallel().spliterator(), weight));
    } else if (Internals.reference(container, IN_SHARED) instanceof Set<?> threads) {
      parts.add(new Part(threads.spliterator(), weight));
    }
  }

  private static void pick(Part part, long most, ObjLongConsumer<Object> action) {
    int halvings = 0;
    while (part.size() >> halvings > most) {
      halvings++;
    }
    long stretches = halvings == 0 ? 1 : Math.min(MAX_STRETCHES, most / SMALLEST_SHARE);
    pick(part.members(), stretches, halvings, part.weight(), action);
  }

  private static void pick(
      Spliterator<?> members,
      long stretches,
      int halvings,
      long weight,
      ObjLongConsumer<Object> action) {
    Spliterator<?> half = stretches > 1 ? members.trySplit() : null;
    if (half == null) {
      pickFromStretch(members, halvings, weight, action);
    } else {
      pick(half, stretches / 2, halvings, weight, action);
      pick(members, stretches / 2, halvings, weight, action);
    }
  }

  private static void pickFromStretch(
      Spliterator<?> stretch, int halvings, long weight, ObjLongConsumer<Object> action) {
    long coins = ThreadLocalRandom.current().nextLong();
    Spliterator<?> members = stretch;
    int tossed = 0;
    for (Spliterator<?> half; tossed < halvings && (half = members.trySplit()) != null; tossed++) {
      members = (coins >> tossed & 1) == 0 ? members : half;
    }
    // The action stays out of the JDK's loop, or the JIT would compile it into that shared code.
    Object[] next = new Object[1];
    Consumer<Object> take = member -> next[0] = member;
    while (members.tryAdvance(take)) {
      action.accept(next[0], weight << tossed);
    }
  }
}
