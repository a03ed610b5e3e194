package io.stackweave.internal.locks;

import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.hotspot.tables.Ledger;
import io.stackweave.internal.hotspot.tables.Varying;
import io.stackweave.internal.hotspot.tables.VmStructs;
import io.stackweave.internal.hotspot.threads.ThreadObjects;
import io.stackweave.internal.hotspot.threads.ThreadObjects.JavaObject;
import io.stackweave.internal.hotspot.threads.ThreadTable;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.Unreadable;
import java.util.List;
import java.util.Optional;
import java.util.function.LongPredicate;
import java.util.function.LongUnaryOperator;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads the VM's monitors, which exist for the objects that threads contend for or wait on. A
 * monitor is its address, and 0 stands for none. It is not freed while a thread waits at it.
 */
public final class Monitors {
  /** Values of a monitor's owner below the first id are marks. */
  private static final long ANONYMOUS = 1, FIRST_ID = 3;

  private static final int MAX_LOCK_STACK_BYTES = 4096;
  private static final long HASH_MASK = Integer.MAX_VALUE;

  /** An ObjectWaiter has two links, its thread, its virtual thread, and then its monitor. */
  private static final int MONITOR_OF_WAITER = 4 * Long.BYTES;

  private final Memory memory;
  private final VmStructs structs;
  private final ThreadObjects objects;
  private final LongUnaryOperator objectSlot;
  private final long entering, waiting, owner, ownerId, stackLocker, header, hashShift;
  private final boolean objectKeepsHeader;

  public Monitors(HotSpot vm, ThreadObjects objects) {
    this.objects = objects;
    memory = vm.memory();
    structs = vm.threads().structs();
    Ledger ledger = new Ledger(memory, structs, vm.facts().release());
    objectSlot = ledger.reader(Varying.MONITOR_OBJECT_SLOT);
    hashShift = ledger.value(Varying.HASH_SHIFT);
    entering = structs.get("JavaThread::_current_pending_monitor");
    waiting = structs.get("JavaThread::_current_waiting_monitor");
    owner = structs.get("ObjectMonitor::_owner");
    header = structs.getOrZero("ObjectMonitor::_header");
    ownerId = structs.getOrZero("JavaThread::_monitor_owner_id");
    stackLocker = structs.getOrZero("ObjectMonitor::_stack_locker");
    objectKeepsHeader = vm.flags().isOn("UseObjectMonitorTable");
  }

  /** The monitor that a thread waits to enter. */
  public long enteredBy(ThreadTable.Entry thread) {
    return wordNow(thread.address() + entering);
  }

  /** The monitor of a thread's {@code Object.wait}, until it has entered it again. */
  public long waitedOnBy(ThreadTable.Entry thread) {
    return wordNow(thread.address() + waiting);
  }

  /** The monitor in whose queue an unmounted virtual thread has this node. */
  public long ofWaiter(long objectWaiter) {
    return wordNow(objectWaiter + MONITOR_OF_WAITER);
  }

  public Optional<JavaObject> objectOf(long monitor) {
    return objects.objectOf(monitor);
  }

  /** The identity hash code of its object; 0 if that has none yet. */
  public long hashOf(long monitor) {
    long at =
        objectKeepsHeader
            ? objectOf(monitor).map(JavaObject::address).orElse(0L)
            : monitor + header;
    return (wordNow(at) >>> hashShift) & HASH_MASK;
  }

  /**
   * A monitor names its owner by its JavaThread or by its id. If the lock was taken before there
   * was a monitor, it has only an address on the owner's stack, or says that the owner's stack of
   * locks has the object. Null if it is free.
   */
  public @Nullable LockOwner ownerOf(long monitor, Supplier<List<ThreadTable.Entry>> threads) {
    long named = wordNow(monitor + owner);
    LockOwner.Word word = new LockOwner.Word(monitor + owner, Long.BYTES, named);
    if (named != ANONYMOUS && named < FIRST_ID) {
      return null;
    }
    if (named != ANONYMOUS && ownerId != 0) {
      return new LockOwner(0, named, word);
    }
    try {
      List<ThreadTable.Entry> all = threads.get();
      memory.forget();
      // The true owner always passes, so one that passes alone is certain.
      List<ThreadTable.Entry> passing =
          all.stream()
              .filter(testFor(monitor, named))
              .limit(objects.localsAreUncertain() ? 2 : 1)
              .toList();
      if (passing.size() == 1) {
        return new LockOwner(passing.get(0).ownTid(), 0, word);
      }
      return named == ANONYMOUS && passing.isEmpty() ? new LockOwner(0, 0, word) : null;
    } catch (Unreadable freedMeanwhile) {
      return null;
    }
  }

  /** Whether a thread runs the Java thread of an id now, which may be a virtual one. */
  public boolean runs(ThreadTable.Entry thread, long javaId) {
    return javaId
        == (ownerId != 0
            ? wordNow(thread.address() + ownerId)
            : objects.mountedId(thread).orElse(0L));
  }

  /** Tests the words of a stack of locks, which a virtual thread took along, for this monitor. */
  public LongPredicate savedLockTest(long monitor) {
    long object = objectOf(monitor).map(JavaObject::address).orElse(0L);
    return word -> object != 0 && objects.mayPointTo(word, object);
  }

  private Predicate<ThreadTable.Entry> testFor(long monitor, long named) {
    if (named != ANONYMOUS) {
      return thread -> thread.address() == named || thread.hasOnStack(named);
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
    try {
      long locks = thread.address() + structs.get("JavaThread::_lock_stack");
      long base = locks + structs.get("LockStack::_base[0]");
      long top = thread.address() + memory.i32(locks + structs.get("LockStack::_top"));
      Unreadable.within(top - base, 0, MAX_LOCK_STACK_BYTES);
      for (long slot = base; slot < top; slot += Long.BYTES) {
        if (object != 0 && objects.localPointsTo(slot, object)) {
          return true;
        }
      }
    } catch (Unreadable endedMeanwhile) {
      // It holds nothing.
    }
    return false;
  }

  private long wordNow(long address) {
    try {
      return memory.counter(address, Long.BYTES);
    } catch (Unreadable freedMeanwhile) {
      return 0;
    }
  }
}
