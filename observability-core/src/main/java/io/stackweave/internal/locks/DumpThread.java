package io.stackweave.internal.locks;

import io.stackweave.internal.definitions.properties.Waits.Owner;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A thread of a dump, as a {@link LockGraph} needs it. It has a stack, which can be taken again.
 * The defaults are those of a thread that is left out of the dump, and can only be named.
 */
public interface DumpThread {
  Owner identity();

  /** The wait that its stack is in. */
  default @Nullable LockWait waitInStack() {
    return null;
  }

  /** Its wait as of now, wherever its stack shows it. */
  default @Nullable LockWait waitNow() {
    return null;
  }

  /** Whether it has not run since its stack was taken, or has no stack that could be wrong. */
  default boolean standsStill() {
    return true;
  }

  /** Replaces its stack. The new one need not be there before the graph's next round. */
  default void retake(List<Holding> holdings) {}

  /** After {@link #retake}: whether it has a new stack, and held that lock at that very instant. */
  default boolean held(Holding holding) {
    return false;
  }

  /** A thread that is left out of the dump. */
  record Unlisted(@Override Owner identity) implements DumpThread {}
}
