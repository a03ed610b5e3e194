package io.stackweave.internal.threads;

import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Waits.Kind;
import io.stackweave.internal.definitions.Waits.Lock;
import io.stackweave.internal.definitions.Waits.Owner;
import java.lang.management.LockInfo;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.AbstractOwnableSynchronizer;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Asks the JVM which monitor or synchronizer each Java thread waits for. */
final class JavaLocks {
  private @Nullable Map<Long, Object> blockers;

  private JavaLocks() {}

  static Map<Location, LockWait> waits(List<Location> threads) {
    List<Location> javaThreads = threads.stream().filter(thread -> thread.javaId() > 0).toList();
    // A depth of 0 is what spares the safepoint.
    ThreadInfo[] infos =
        ManagementFactory.getThreadMXBean()
            .getThreadInfo(javaThreads.stream().mapToLong(Location::javaId).toArray(), 0);
    JavaLocks locks = new JavaLocks();
    Map<Location, LockWait> waits = new HashMap<>();
    for (int i = 0; i < infos.length; i++) {
      ThreadInfo info = infos[i];
      if (info != null && info.getLockInfo() != null) {
        waits.put(javaThreads.get(i), locks.waitOf(info, info.getLockInfo()));
      }
    }
    return waits;
  }

  private LockWait waitOf(ThreadInfo info, LockInfo lock) {
    // The JVM also names an owner for Object.wait, but the waiter is not held up by that thread.
    boolean owned = info.getLockOwnerId() > 0 && info.getLockOwnerId() != info.getThreadId();
    Kind kind = Kind.OBJECT;
    if (info.getThreadState() == Thread.State.BLOCKED) {
      kind = Kind.MONITOR;
    } else if (owned && isParkedOnSynchronizer(info.getThreadId(), lock)) {
      kind = Kind.SYNCHRONIZER;
    }
    return new LockWait(
        new Lock(kind, Integer.toUnsignedLong(lock.getIdentityHashCode()), lock.getClassName()),
        owned && kind != Kind.OBJECT
            ? new Owner(0, info.getLockOwnerId(), info.getLockOwnerName())
            : null,
        info.getThreadState() == Thread.State.TIMED_WAITING,
        info.getBlockedCount() + info.getWaitedCount());
  }

  private boolean isParkedOnSynchronizer(long javaId, LockInfo lock) {
    if (blockers == null) {
      blockers = readBlockers();
    }
    return blockers.get(javaId) instanceof AbstractOwnableSynchronizer synchronizer
        && System.identityHashCode(synchronizer) == lock.getIdentityHashCode();
  }

  private static Map<Long, Object> readBlockers() {
    ThreadGroup root = Thread.currentThread().getThreadGroup();
    while (root.getParent() != null) {
      root = root.getParent();
    }
    Thread[] threads = new Thread[2 * root.activeCount()];
    Map<Long, Object> blockers = new HashMap<>();
    for (int i = root.enumerate(threads) - 1; i >= 0; i--) {
      blockers.put(threads[i].getId(), LockSupport.getBlocker(threads[i]));
    }
    return blockers;
  }
}
