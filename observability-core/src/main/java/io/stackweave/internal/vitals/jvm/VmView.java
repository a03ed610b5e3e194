package io.stackweave.internal.vitals.jvm;

import io.stackweave.internal.hotspot.tables.VitalStatics;
import io.stackweave.internal.hotspot.tables.VmFlags;
import io.stackweave.internal.hotspot.tables.VmStructs;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.ProcessFacts;
import io.stackweave.walker.ProcessMemory;

/** What the readers of one VM's vital signs share. */
final class VmView {
  /** Its own, since {@link Memory#forget} must not disturb a walk. */
  final Memory memory;

  final VmStructs structs;
  final ProcessFacts facts;
  final PerfCounters perf;
  final boolean usesZ;
  final boolean usesShenandoah;
  private final VmFlags flags;

  VmView(ProcessMemory process, VmStructs structs, ProcessFacts facts) {
    this.structs = structs;
    this.facts = facts;
    memory = new Memory(process);
    flags = new VmFlags(memory, structs);
    perf = new PerfCounters(memory, structs.getOrZero("PerfMemory::_start"));
    usesZ = isOn("UseZGC");
    usesShenandoah = isOn("UseShenandoahGC");
  }

  /** Makes later reads see the VM as it is now. */
  void refresh() {
    memory.forget();
    perf.refresh();
  }

  boolean isOn(String flag) {
    return flags.isOn(flag);
  }

  /** Negative if the VM has no such flag, or it says that there is no limit. */
  long size(String flag) {
    return flags.find(flag).map(found -> memory.word(found.address())).orElse(-1L);
  }

  /** The address of one of {@link VitalStatics}, or 0. */
  long symbol(String name) {
    return facts.symbol(name);
  }

  /** Whether the collector does its work while the application runs. */
  boolean collectsConcurrently() {
    return usesZ || usesShenandoah;
  }
}
