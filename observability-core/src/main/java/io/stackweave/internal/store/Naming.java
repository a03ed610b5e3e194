package io.stackweave.internal.store;

import io.stackweave.internal.symbols.nativecode.NativeSymbols;
import io.stackweave.internal.walker.stack.Place;
import io.stackweave.internal.walker.stack.Walk;

/** Where a JVM's native frames get their names, and how much that may cost. */
public interface Naming extends AutoCloseable {
  NativeSymbols symbols();

  /** For one capture. */
  Place.NativeNames names();

  /** Told of each stack as it is walked. */
  default void expect(Walk walk) {}

  @Override
  default void close() {
    symbols().close();
  }
}
