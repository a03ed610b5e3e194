package io.stackweave.internal.hotspot.threads;

import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.hotspot.tables.Ledger;
import io.stackweave.internal.hotspot.tables.VmStructs;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.ProcessFacts;
import io.stackweave.internal.target.Unreadable;

/**
 * A VM as it is read from outside, where neither JVMTI nor Java code can be asked about threads.
 *
 * @param errorThreadAt where the VM notes the thread that reports a fatal error; 0 if unknown
 */
public record VmTables(
    HotSpot hotSpot,
    ThreadTable threads,
    ThreadWords words,
    ThreadObjects objects,
    long errorThreadAt) {

  public static VmTables read(
      Memory memory, ProcessFacts facts, VmStructs structs, long cacheBytes) {
    HotSpot vm = HotSpot.read(memory, facts, structs, cacheBytes);
    Ledger ledger = new Ledger(memory, structs, facts.release());
    return new VmTables(
        vm,
        new ThreadTable(vm),
        new ThreadWords(vm, structs, ledger),
        new ThreadObjects(vm),
        structs.getOrZero("VMError::_thread"));
  }

  /** Whether the VM has met a fatal error in a thread. */
  public boolean hasCrashedIn(ThreadTable.Entry thread) {
    try {
      return errorThreadAt != 0
          && hotSpot.memory().counter(errorThreadAt, Long.BYTES) == thread.address();
    } catch (Unreadable ended) {
      return false;
    }
  }

  /** Whether the JIT records inlining at every instruction, and not only at calls. */
  public boolean recordsAllInlining() {
    return hotSpot.flags().isOn("DebugNonSafepoints");
  }
}
