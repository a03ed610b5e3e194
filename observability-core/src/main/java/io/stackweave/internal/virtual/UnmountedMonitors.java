package io.stackweave.internal.virtual;

import io.stackweave.internal.hotspot.tables.Continuations;
import io.stackweave.internal.hotspot.tables.Continuations.Field;
import io.stackweave.internal.javathreads.JavaThread;
import io.stackweave.internal.javathreads.JavaThread.HeapObject;
import io.stackweave.internal.javathreads.JavaThreadList;
import io.stackweave.internal.locks.Monitors;
import io.stackweave.internal.target.Unreadable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The monitors of virtual threads that are on no carrier, as they can be from JDK 24 on. One that
 * waits has a node in its monitor's queue. One that took a lock while nobody wanted it is named by
 * no monitor, and keeps the object at the start of its newest chunk.
 */
final class UnmountedMonitors {
  private static final int MAX_REMEMBERED = 64;

  private final Monitors monitors;
  private final JavaThreadList threads;
  private final boolean hidden;
  private final int waiter, tail, lockCount, stack;
  private final long[] words = new long[1 << Byte.SIZE];

  /** By monitor. A guess, which is checked. */
  private final Map<Long, JavaThread> lastHolders = new HashMap<>();

  /** The threads that had any such lock when all were last searched. */
  private @Nullable List<JavaThread> holders;

  UnmountedMonitors(Continuations layout, Monitors monitors, JavaThreadList threads) {
    this.threads = threads;
    this.monitors = monitors;
    waiter = layout.monitorWaiterOffset();
    lockCount = layout.savedLocksOffset();
    tail = layout.offset(Field.TAIL);
    stack = layout.offset(Field.CHUNK_STACK);
    hidden = !layout.monitorsPin() && (waiter == 0 || lockCount == 0);
  }

  boolean areHidden() {
    return hidden;
  }

  void beginPass() {
    holders = null;
  }

  /** The monitor that a thread waits for or on, or 0. */
  long awaitedBy(JavaThread thread) {
    long node = nodeOf(thread);
    long monitor = node == 0 ? 0 : monitors.ofWaiter(node);
    // The node is freed when the wait ends.
    return monitor != 0 && nodeOf(thread) == node ? monitor : 0;
  }

  @Nullable JavaThread holderOf(long monitor) {
    if (lockCount == 0) {
      return null;
    }
    LongPredicate isItsObject = monitors.savedLockTest(monitor);
    JavaThread last = lastHolders.get(monitor);
    if (last != null && holds(last, isItsObject)) {
      return last;
    }
    if (lastHolders.size() == MAX_REMEMBERED) {
      lastHolders.clear();
    }
    List<JavaThread> passing =
        holders().stream().filter(thread -> holds(thread, isItsObject)).limit(2).toList();
    if (passing.size() != 1) {
      return null;
    }
    lastHolders.put(monitor, passing.get(0));
    return passing.get(0);
  }

  private List<JavaThread> holders() {
    if (holders == null) {
      List<JavaThread> found = new ArrayList<>();
      threads.visit(
          Integer.MAX_VALUE,
          (thread, count) -> {
            if (readLocks(thread) > 0) {
              found.add(thread);
            }
          });
      holders = found;
    }
    return holders;
  }

  private boolean holds(JavaThread thread, LongPredicate isItsObject) {
    return Arrays.stream(words, 0, readLocks(thread)).anyMatch(isItsObject);
  }

  /** Fills the words with a thread's saved locks, and returns their number. */
  private int readLocks(JavaThread thread) {
    try {
      HeapObject continuation = thread.continuation();
      HeapObject chunk = continuation == null ? null : continuation.chunk(tail);
      int count = chunk == null ? 0 : chunk.int32(lockCount) & 0xff;
      if (chunk == null || count == 0) {
        return 0;
      }
      chunk.copyWords(stack, words, 0, count);
      return thread.carrierId() == 0 ? count : 0;
    } catch (Unreadable moved) {
      return 0;
    }
  }

  private long nodeOf(JavaThread thread) {
    HeapObject object = waiter == 0 ? null : thread.object();
    if (object == null) {
      return 0;
    }
    try {
      object.copyWords(waiter, words, 0, 1);
    } catch (Unreadable moved) {
      return 0;
    }
    return words[0];
  }
}
