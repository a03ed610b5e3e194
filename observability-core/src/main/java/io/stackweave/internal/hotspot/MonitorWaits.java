package io.stackweave.internal.hotspot;

import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.Unreadable;
import java.util.List;
import java.util.Optional;

/**
 * The monitor that a kernel thread waits to enter, from the VM's own memory. Of a carrier, the JVM
 * tells Java code only that it carries a virtual thread.
 */
public final class MonitorWaits {
  private static final long HASH_MASK = Integer.MAX_VALUE;

  private final Memory memory;
  private final ThreadTable threads;
  private final ThreadObjects objects;
  private final MonitorOwners owners;
  private final long pending, header, hashShift;

  /**
   * One thread's wait.
   *
   * @param id the object's identity hash code; if it has none yet, a part of the monitor's address
   * @param ownerTid 0 if nobody holds it, or if a thread does that is on no carrier
   */
  public record Wait(long id, String className, int ownerTid, String ownerName) {}

  /** Throws {@link UnsupportedVmException} if the VM's tables do not describe monitors. */
  public MonitorWaits(HotSpot vm) {
    memory = vm.memory();
    VmStructs structs = VmStructs.read(memory, vm.facts());
    Ledger ledger = new Ledger(memory, structs, vm.facts().release());
    threads = new ThreadTable(memory, structs, vm.zero());
    objects = new ThreadObjects(vm, structs, ledger);
    owners = new MonitorOwners(memory, structs, ledger, objects);
    pending = structs.get("JavaThread::_current_pending_monitor");
    header = structs.get("ObjectMonitor::_header");
    hashShift = ledger.value(Varying.HASH_SHIFT);
  }

  public Optional<Wait> of(int tid) {
    List<ThreadTable.Entry> all = threads.read();
    try {
      return all.stream()
          .filter(thread -> thread.ownTid() == tid)
          .findFirst()
          .flatMap(thread -> of(thread, all));
    } catch (Unreadable endedMeanwhile) {
      return Optional.empty();
    }
  }

  /** A monitor is not freed while a thread waits for it, so the wait is looked at again last. */
  private Optional<Wait> of(ThreadTable.Entry thread, List<ThreadTable.Entry> all) {
    long monitor = memory.counter(thread.address() + pending, Long.BYTES);
    if (monitor == 0) {
      return Optional.empty();
    }
    long hash = memory.counter(monitor + header, Long.BYTES) >>> hashShift & HASH_MASK;
    Optional<ThreadTable.Entry> owner = owners.find(monitor, all);
    String ownerName =
        owner.flatMap(objects::describe).map(ThreadObjects.Description::name).orElse("");
    return objects
        .objectOf(monitor)
        .map(
            object ->
                new Wait(
                    hash != 0 ? hash : monitor & HASH_MASK,
                    object.className(),
                    owner.map(ThreadTable.Entry::ownTid).orElse(0),
                    ownerName))
        .filter(wait -> memory.counter(thread.address() + pending, Long.BYTES) == monitor);
  }
}
