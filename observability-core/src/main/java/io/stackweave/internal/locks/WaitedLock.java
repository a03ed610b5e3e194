package io.stackweave.internal.locks;

import io.stackweave.internal.definitions.properties.Waits.Kind;
import io.stackweave.internal.definitions.properties.Waits.Lock;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A lock, or another object, at which threads of a dump wait: a node of the {@link LockGraph}. */
final class WaitedLock {
  /** Each with the wait that its stack is in. */
  final Map<DumpThread, LockWait> waiters = new LinkedHashMap<>();

  /** It gives the lock its name, and reads its owner. */
  LockWait latest;

  /** A thread whose stack was taken while it held the lock. */
  @Nullable DumpThread holder;

  WaitedLock(LockWait first) {
    latest = first;
  }

  /** Whether it holds a thread up. */
  boolean isWanted() {
    return waiters.values().stream().anyMatch(LockWait::isForLock);
  }

  /** How it reads in one of its waits. */
  Lock named(Kind kind, long newestEpoch) {
    boolean lost = latest instanceof LockWait.Movable movable && movable.epoch() < newestEpoch;
    return new Lock(kind, lost ? 0 : latest.id(), latest.lock().className());
  }

  /** Finds where a collection has moved it, through a thread that is still parked on it. */
  void follow() {
    for (Map.Entry<DumpThread, LockWait> waiter : waiters.entrySet()) {
      if (!(waiter.getValue() instanceof LockWait.Movable before)) {
        return;
      }
      LockWait now = before.readAgain();
      if (now != null
          && now.lock().className().equals(latest.lock().className())
          && (now.lock().id() == latest.lock().id() || waiter.getKey().standsStill())) {
        latest = now;
        return;
      }
    }
  }
}
