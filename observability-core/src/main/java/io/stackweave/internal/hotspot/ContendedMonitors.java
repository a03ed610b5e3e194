package io.stackweave.internal.hotspot;

import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.target.Unreadable;
import java.util.List;
import java.util.Optional;

/**
 * Reads this JVM's monitors as from outside, for what its management interface does not tell: of
 * virtual threads, and of a monitor between two owners. A monitor is its address, and 0 stands for
 * none.
 */
public final class ContendedMonitors {
  private static final long TAG = 3, HAS_MONITOR = 2;

  /** Lower values of a monitor's owner are marks, and no thread's id. */
  private static final long FIRST_ID = 3;

  private final Memory memory;
  private final ThreadTable table;
  private final ThreadObjects objects;
  private final MonitorOwners owners;
  private final JavaThreads states;
  private final long pending, owner, blocked;
  private final boolean namesOwnerById, headerHasMonitor;
  private List<ThreadTable.Entry> threads = List.of();

  public ContendedMonitors(HotSpot vm) {
    memory = vm.memory();
    VmStructs structs = VmStructs.read(memory, vm.facts());
    Ledger ledger = new Ledger(memory, structs, vm.facts().release());
    table = new ThreadTable(memory, structs, vm.zero());
    objects = new ThreadObjects(vm, structs, ledger);
    owners = new MonitorOwners(memory, structs, ledger, objects);
    states = vm.threads();
    blocked = structs.get("_thread_blocked");
    pending = structs.get("JavaThread::_current_pending_monitor");
    owner = structs.get("ObjectMonitor::_owner");
    namesOwnerById = structs.has("JavaThread::_monitor_owner_id");
    headerHasMonitor = !vm.flags().isOn("UseObjectMonitorTable");
  }

  /** Threads have started or ended. */
  public void forgetThreads() {
    threads = List.of();
  }

  /** The monitor that a kernel thread waits to enter. */
  public long awaitedBy(int tid) {
    for (ThreadTable.Entry thread : threads()) {
      if (thread.ownTid() == tid) {
        return fresh(thread.address() + pending);
      }
    }
    return 0;
  }

  /** The monitor of an object that has this first word. */
  public long ofHeader(long header) {
    return headerHasMonitor && (header & TAG) == HAS_MONITOR ? header & ~TAG : 0;
  }

  /** As {@link Class#getName} spells it. */
  public Optional<String> className(long monitor) {
    return objects.objectOf(monitor).map(ThreadObjects.Awaited::className);
  }

  /** Whether a thread that was at a monitor a moment before its sample was still there. */
  public boolean stayed(SampleRecord sample) {
    return sample.blocked()
        ? states.state(sample) == ThreadState.BLOCKED
        : sample.javaState() == blocked;
  }

  public boolean isFree(long monitor) {
    return fresh(monitor + owner) == 0;
  }

  /** Java's id of the owner, if the monitor names it so, as it does an unmounted one; or 0. */
  public long ownerId(long monitor) {
    long named = namesOwnerById ? fresh(monitor + owner) : 0;
    return named < FIRST_ID ? 0 : named;
  }

  /** The kernel thread that runs the owner, or 0. */
  public int ownerTid(long monitor) {
    return owners.find(monitor, threads()).map(ThreadTable.Entry::ownTid).orElse(0);
  }

  private List<ThreadTable.Entry> threads() {
    if (threads.isEmpty()) {
      threads = table.read();
    }
    return threads;
  }

  private long fresh(long address) {
    try {
      return memory.counter(address, Long.BYTES);
    } catch (Unreadable freedMeanwhile) {
      return 0;
    }
  }
}
