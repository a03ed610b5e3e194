package io.stackweave.internal.virtual;

import io.stackweave.internal.definitions.Waits.Kind;
import io.stackweave.internal.definitions.Waits.Lock;
import io.stackweave.internal.virtual.Census.Crowd;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds the holders of monitors, where the JDK tells them. It tells only what one thread holds, and
 * slowly. But threads with one stack hold as many monitors, so one of them speaks for the rest.
 */
final class MonitorSearch {
  private final Map<Lock, Thread> holders = new HashMap<>();
  private final BooleanSupplier inTime;
  private final int limit;
  private boolean complete = true;

  MonitorSearch(BooleanSupplier inTime, int limit) {
    this.inTime = inTime;
    this.limit = limit;
  }

  /** Returns whether the thread holds any. */
  boolean ask(Thread thread) {
    complete &= holders.size() < limit && inTime.getAsBoolean();
    List<Object> held = complete ? ThreadLocks.heldBy(thread) : List.of();
    for (Object monitor : held) {
      holders.put(ThreadLocks.describe(Kind.MONITOR, monitor), thread);
    }
    return !held.isEmpty();
  }

  void askThoseOfOneStack(List<Crowd> crowds) {
    if (ask(crowds.get(0).members.get(0))) {
      crowds.stream().flatMap(crowd -> crowd.members.stream()).skip(1).forEach(this::ask);
    }
  }

  @Nullable Thread holderOf(Lock monitor) {
    return holders.get(monitor);
  }

  /** False if it ran out of time or room. */
  boolean isComplete() {
    return complete;
  }

  static boolean holdsUp(Party owner, Party waiter) {
    Object awaited = waiter.java == null ? null : ThreadLocks.awaitedBy(waiter.java);
    return awaited != null
        && owner.java != null
        && ThreadLocks.describe(Kind.MONITOR, awaited).equals(waiter.awaited)
        && ThreadLocks.heldBy(owner.java).stream().anyMatch(held -> held == awaited);
  }
}
