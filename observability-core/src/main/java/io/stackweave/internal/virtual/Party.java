package io.stackweave.internal.virtual;

import io.stackweave.internal.definitions.Waits;
import io.stackweave.internal.definitions.Waits.Lock;
import io.stackweave.internal.definitions.Waits.Owner;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A thread of a snapshot that may hold a lock, with what it waits for. */
final class Party {
  static final Waits NO_WAITS = new Waits(null, null, List.of(), false, "", "", "");

  final Owner identity;

  /** Null for a native thread, and for a virtual one that no list has. */
  @Nullable Thread java;

  @Nullable Lock awaited;
  @Nullable Owner owner;
  boolean deadlocked;
  final Set<Lock> held;

  private final Waits inKernel;

  /** It starts from what is known without a look at virtual threads. */
  Party(Owner identity, @Nullable Thread java, Waits known) {
    this.identity = identity;
    this.java = java;
    awaited = known.awaited();
    owner = known.owner();
    deadlocked = known.deadlocked();
    held = new LinkedHashSet<>(known.held());
    inKernel = known;
  }

  Waits toWaits() {
    return new Waits(
        awaited,
        awaited == null ? null : owner,
        List.copyOf(held),
        deadlocked,
        inKernel.kernelState(),
        inKernel.systemCall(),
        inKernel.target());
  }
}
