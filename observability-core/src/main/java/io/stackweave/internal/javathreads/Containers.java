package io.stackweave.internal.javathreads;

import java.util.Collection;
import java.util.List;
import java.util.Spliterator;

/**
 * Where the JDK keeps its threads, as its own thread dump finds them: in the root container, in the
 * registered ones, which are executors, and in those that a thread owns, which are task scopes.
 *
 * @param <T> a thread
 * @param <R> an entry of the registry
 */
public interface Containers<T, R> {
  Spliterator<T> root();

  Spliterator<R> registry();

  Spliterator<T> registered(R entry);

  Collection<T> platformThreads();

  List<Spliterator<T>> scopesOf(T owner);

  boolean isVirtual(T thread);
}
