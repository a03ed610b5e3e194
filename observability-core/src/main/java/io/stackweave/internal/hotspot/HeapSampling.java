package io.stackweave.internal.hotspot;

import io.stackweave.internal.hotspot.tables.VmFlags;
import io.stackweave.internal.hotspot.tables.VmStructs;
import io.stackweave.internal.target.Memory;

/** What bears on the VM's allocation sampler, and on following the objects that it reports. */
public final class HeapSampling {
  private final Memory memory;
  private final VmFlags flags;
  private final VmStructs structs;
  private final boolean generationalZ;

  public HeapSampling(HotSpot vm) {
    memory = vm.memory();
    flags = vm.flags();
    structs = VmStructs.read(memory, vm.facts());
    generationalZ = vm.heap().isGenerationalZ();
  }

  /** The probe's {@code struct sampling_layout}. */
  public long[] forProbe(long sizeAllowance, long weightAllowance) {
    long tlab = structs.getOrZero("Thread::_tlab");
    boolean known = tlab != 0 && structs.has("ThreadLocalAllocBuffer::_end");
    return new long[] {
      structs.getOrZero("Thread::_allocated_bytes"),
      known ? tlab + structs.get("ThreadLocalAllocBuffer::_start") : 0,
      known ? tlab + structs.get("ThreadLocalAllocBuffer::_top") : 0,
      known ? tlab + structs.get("ThreadLocalAllocBuffer::_end") : 0,
      flags.isOn("UseG1GC") ? size("G1HeapRegionSize") / 2 : 0,
      sizeAllowance,
      weightAllowance
    };
  }

  public boolean usesTlabs() {
    return flags.isOn("UseTLAB");
  }

  /** Whether young collections take a weak reference for a strong one. */
  public boolean keepsWeaklyReachable() {
    return generationalZ;
  }

  /** Whether the operator has said that nobody is to ask for a collection. */
  public boolean forbidsCollecting() {
    return flags.isOn("DisableExplicitGC");
  }

  public long maxBytes() {
    return size("MaxHeapSize");
  }

  private long size(String flag) {
    return flags.find(flag).map(found -> memory.word(found.address())).orElse(0L);
  }
}
