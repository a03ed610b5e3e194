package io.stackweave.internal.javathreads.own;

import io.stackweave.internal.javathreads.Containers;
import java.lang.invoke.MethodHandle;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** This JVM's containers. Its first use is a {@link LinkageError} if the JDK lacks a member. */
@SuppressWarnings("unchecked") // The JDK's own fields, whose types are known.
final class OwnContainers implements Containers<Thread, Reference<?>> {
  private static final String PACKAGE = "jdk.internal.vm.";
  private static final Class<?> ALL = Internals.type(PACKAGE + "ThreadContainers");
  private static final Class<?> CONTAINER = Internals.type(PACKAGE + "ThreadContainer");
  private static final Class<?> SHARED = Internals.type(PACKAGE + "SharedThreadContainer");
  private static final Object ROOT = Internals.staticField(ALL, "ROOT_CONTAINER");
  private static final Object REGISTRY = Internals.staticField(ALL, "CONTAINER_REGISTRY");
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
  private static final Class<?> VIRTUAL = Internals.type("java.lang.VirtualThread");
  static final long CARRIER = Internals.offset(VIRTUAL, "carrierThread");
  static final long CONTINUATION = Internals.offset(VIRTUAL, "cont");

  long untracked() {
    return TRACKS_ALL ? 0 : ((Number) IN_ROOT).longValue();
  }

  @Override
  public Spliterator<Thread> root() {
    return membersOf(IN_ROOT);
  }

  @Override
  public Spliterator<Reference<?>> registry() {
    return membersOf(REGISTRY);
  }

  @Override
  public Spliterator<Thread> registered(Reference<?> entry) {
    Object container = entry.get();
    return container == null ? Spliterators.emptySpliterator() : threadsOf(container);
  }

  @Override
  public Collection<Thread> platformThreads() {
    return Arrays.asList((Thread[]) Objects.requireNonNull(Internals.call(PLATFORM, null)));
  }

  @Override
  public List<Spliterator<Thread>> scopesOf(Thread owner) {
    Object scope = Internals.reference(owner, LAST_SCOPE);
    return scope == null
        ? List.of()
        : Stream.iterate(scope, Objects::nonNull, it -> Internals.reference(it, PREVIOUS_SCOPE))
            .filter(CONTAINER::isInstance)
            .map(OwnContainers::threadsOf)
            .toList();
  }

  @Override
  public boolean isVirtual(Thread thread) {
    return VIRTUAL.isInstance(thread);
  }

  /** A thread pool's stream would search all platform threads, and cannot be split. */
  private static Spliterator<Thread> threadsOf(Object container) {
    return SHARED.isInstance(container)
        ? membersOf(Internals.reference(container, IN_SHARED))
        : ((Stream<Thread>) Objects.requireNonNull(Internals.call(THREADS, container)))
            .parallel()
            .spliterator();
  }

  private static <M> Spliterator<M> membersOf(@Nullable Object set) {
    return set instanceof Set<?> ? ((Set<M>) set).spliterator() : Spliterators.emptySpliterator();
  }
}
