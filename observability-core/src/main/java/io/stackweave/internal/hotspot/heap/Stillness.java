package io.stackweave.internal.hotspot.heap;

import io.stackweave.internal.hotspot.tables.Statics;
import io.stackweave.internal.hotspot.tables.VmFlags;
import io.stackweave.internal.hotspot.tables.VmStructs;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.ProcessFacts;
import io.stackweave.internal.target.Unreadable;
import java.util.stream.Stream;

/**
 * Numbers the stretches of time in which a reference that was copied from a stack can be followed.
 * A collector that works beside the application frees memory between its pauses, but only what an
 * earlier pause has decided on, so there any safepoint ends a stretch.
 */
public final class Stillness {
  /** A pause of the collector is under way, or nothing tells. */
  public static final long MOVING = -1;

  private final Memory memory;
  private final long counter, collecting;
  private final boolean concurrent;

  public Stillness(Memory memory, VmStructs structs, ProcessFacts facts, VmFlags flags) {
    this.memory = memory;
    long heap = memory.word(structs.get("Universe::_collectedHeap"));
    concurrent = Stream.of("UseZGC", "UseShenandoahGC", "UseConcMarkSweepGC").anyMatch(flags::isOn);
    collecting = heap + structs.get("CollectedHeap::_is_stw_gc_active");
    counter =
        concurrent
            ? facts.symbol(Statics.SAFEPOINTS)
            : heap + structs.get("CollectedHeap::_total_collections");
  }

  /** Whether one address may be of two objects within a stretch. */
  public boolean isConcurrent() {
    return concurrent;
  }

  /** False for a concurrent collector in a libjvm that has no symbol table. */
  public boolean isKnown() {
    return counter != 0;
  }

  public long now() {
    try {
      long stretch = isKnown() ? memory.counter(counter, Integer.BYTES) : MOVING;
      return memory.counter(collecting, 1) == 0 ? stretch : MOVING;
    } catch (Unreadable ended) {
      return MOVING;
    }
  }
}
