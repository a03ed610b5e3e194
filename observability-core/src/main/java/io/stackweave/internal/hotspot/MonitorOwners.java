package io.stackweave.internal.hotspot;

import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.Unreadable;
import java.util.List;
import java.util.Optional;
import java.util.function.LongUnaryOperator;
import java.util.function.Predicate;

/**
 * Finds the thread that holds a contended monitor. The monitor names it by its JavaThread or by its
 * id. If the lock was taken before there was a monitor, it has only an address on the owner's
 * stack, or says that the owner's stack of locks has the object.
 */
public final class MonitorOwners {
  private static final long ANONYMOUS = 1;
  private static final int MAX_LOCK_STACK_BYTES = 4096;

  private final Memory memory;
  private final VmStructs structs;
  private final ThreadObjects objects;
  private final LongUnaryOperator objectSlot;
  private final long owner, ownerId, stackLocker;

  MonitorOwners(Memory memory, VmStructs structs, Ledger ledger, ThreadObjects objects) {
    this.objects = objects;
    this.memory = memory;
    this.structs = structs;
    objectSlot = ledger.reader(Varying.MONITOR_OBJECT_SLOT);
    owner = structs.get("ObjectMonitor::_owner");
    ownerId = structs.getOrZero("JavaThread::_monitor_owner_id");
    stackLocker = structs.getOrZero("ObjectMonitor::_stack_locker");
  }

  public Optional<ThreadTable.Entry> find(long monitor, List<ThreadTable.Entry> threads) {
    memory.forget();
    try {
      // The true owner always passes, so one that passes alone is certain.
      List<ThreadTable.Entry> passing =
          threads.stream()
              .filter(testFor(monitor))
              .limit(objects.localsAreUncertain() ? 2 : 1)
              .toList();
      return passing.size() == 1 ? Optional.of(passing.get(0)) : Optional.empty();
    } catch (Unreadable freedMeanwhile) {
      return Optional.empty();
    }
  }

  private Predicate<ThreadTable.Entry> testFor(long monitor) {
    long named = memory.word(monitor + owner);
    if (named == 0) {
      return thread -> false;
    }
    if (named != ANONYMOUS) {
      return ownerId != 0
          ? thread -> memory.word(thread.address() + ownerId) == named
          : thread -> thread.address() == named || thread.hasOnStack(named);
    }
    long onStack = stackLocker == 0 ? 0 : memory.word(monitor + stackLocker);
    long object = objects.at(objectSlot.applyAsLong(monitor));
    return thread -> thread.hasOnStack(onStack) || hasLocked(thread, object);
  }

  /** The top of a lock stack is an offset from its JavaThread. */
  private boolean hasLocked(ThreadTable.Entry thread, long object) {
    if (!structs.has("JavaThread::_lock_stack")) {
      return false;
    }
    long locks = thread.address() + structs.get("JavaThread::_lock_stack");
    long base = locks + structs.get("LockStack::_base[0]");
    long top = thread.address() + memory.i32(locks + structs.get("LockStack::_top"));
    Unreadable.within(top - base, 0, MAX_LOCK_STACK_BYTES);
    for (long slot = base; slot < top; slot += Long.BYTES) {
      if (object != 0 && objects.localPointsTo(slot, object)) {
        return true;
      }
    }
    return false;
  }
}
