package io.stackweave.internal.hotspot.tables;

import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.ProcessFacts;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.target.Unreadable;
import java.util.Arrays;

/**
 * The counters that tell whether code or classes may have been freed since a sample was taken. What
 * is on a stack is alive, so it can be freed only by a collection or a sweep that starts later.
 */
public final class Stamps {
  private static final String UNLOADED_CLASSES = "java.cls.unloadedClasses";

  private final Memory memory;
  private final long[] addresses = new long[SampleRecord.STAMP_COUNT];
  private final int[] sizes = new int[SampleRecord.STAMP_COUNT];
  private final boolean marksCode;
  private final boolean sweepsCode;

  /** What frees compiled code, and so what the stamp of code counts. */
  enum Reclaimer {
    /** It counts each cycle's start and its end. */
    MARKING,
    /**
     * It counts sweeps. Code that has run may be freed in the second, and often is in the third.
     */
    SWEEPER,
    UNKNOWN;

    /**
     * By how much the stamp may grow before other code must be feared at an address. For one cycle
     * more than is certain, it is enough that the code there now was requested before the sample.
     */
    long safeSteps(long stamp, boolean requestedBefore) {
      long certain = this == SWEEPER || (this == MARKING && stamp % 2 == 0) ? 1 : 0;
      long cycle = this == SWEEPER ? 1 : 2;
      return requestedBefore ? certain + cycle : certain;
    }
  }

  public Stamps(Memory memory, VmStructs structs, ProcessFacts facts) {
    this.memory = memory;
    long collections =
        memory.word(structs.get("Universe::_collectedHeap"))
            + structs.get("CollectedHeap::_total_collections");
    long marking = facts.symbol(Statics.MARKING_EPOCH);
    long sweeps = facts.symbol(Statics.SWEEPS);
    marksCode = marking != 0;
    sweepsCode = sweeps != 0;
    long unloaded = perfCounterIfThere(memory, structs);
    // Every counter is read by its low half. Where one is missing, a count that moves more often
    // stands in.
    addresses[SampleRecord.CODE] = marksCode ? marking : sweepsCode ? sweeps : collections;
    addresses[SampleRecord.CLASSES] = unloaded != 0 ? unloaded : marksCode ? marking : collections;
    addresses[SampleRecord.REDEFINITIONS] = facts.symbol(Statics.REDEFINITIONS);
    addresses[SampleRecord.COMPILATIONS] = facts.symbol(Statics.COMPILATIONS);
    addresses[SampleRecord.LIBRARIES] = facts.symbol(ProcessFacts.LOAD_COUNTER);
    Arrays.fill(sizes, 4);
    sizes[SampleRecord.LIBRARIES] = 8;
  }

  public long address(int counter) {
    return addresses[counter];
  }

  public int size(int counter) {
    return sizes[counter];
  }

  public long now(int counter) {
    return addresses[counter] == 0 ? 0 : memory.counter(addresses[counter], sizes[counter]);
  }

  /** Two samples with equal values saw the same methods at the same addresses. */
  public static long ofClasses(SampleRecord sample) {
    return sample.stamp(SampleRecord.CLASSES) + sample.stamp(SampleRecord.REDEFINITIONS);
  }

  /** Likewise for compiled code. */
  public static long ofCode(SampleRecord sample) {
    return sample.stamp(SampleRecord.CODE) << 32 | (ofClasses(sample) & 0xffff_ffffL);
  }

  public long classesNow() {
    return now(SampleRecord.CLASSES) + now(SampleRecord.REDEFINITIONS);
  }

  public boolean noClassFreedSince(SampleRecord sample) {
    return now(SampleRecord.CLASSES) == sample.stamp(SampleRecord.CLASSES);
  }

  /** Whether an nmethod that is there now, and is first seen now, was there for a sample. */
  public boolean provesCode(SampleRecord sample, int compileId) {
    boolean countsCompilations = addresses[SampleRecord.COMPILATIONS] != 0;
    return (!countsCompilations || compileId <= sample.stamp(SampleRecord.COMPILATIONS))
        && isInTime(sample, countsCompilations);
  }

  /** Whether all compiled code that a sample ran is certain to be in its place. */
  public boolean noCodeFreedSince(SampleRecord sample) {
    return isInTime(sample, false);
  }

  private boolean isInTime(SampleRecord sample, boolean requestedBefore) {
    long then = sample.stamp(SampleRecord.CODE);
    long passed = now(SampleRecord.CODE) - then;
    Reclaimer reclaimer =
        marksCode ? Reclaimer.MARKING : sweepsCode ? Reclaimer.SWEEPER : Reclaimer.UNKNOWN;
    return noClassFreedSince(sample) && passed <= reclaimer.safeSteps(then, requestedBefore);
  }

  /** A core file leaves the performance data out, since a file shares it. */
  private static long perfCounterIfThere(Memory memory, VmStructs structs) {
    try {
      return perfCounter(memory, structs);
    } catch (Unreadable leftOut) {
      return 0;
    }
  }

  /**
   * The value's address in the VM's performance data, whose format is that of the hsperfdata files;
   * 0 if it is off.
   */
  private static long perfCounter(Memory memory, VmStructs structs) {
    long prologue = memory.word(structs.get("PerfMemory::_prologue"));
    int count =
        prologue == 0 ? 0 : memory.i32(prologue + structs.get("PerfDataPrologue::num_entries"));
    long entry =
        count == 0
            ? 0
            : prologue + memory.i32(prologue + structs.get("PerfDataPrologue::entry_offset"));
    for (int i = 0;
        i < count;
        i++, entry += memory.i32(entry + structs.get("PerfDataEntry::entry_length"))) {
      if (memory
          .text(entry + memory.i32(entry + structs.get("PerfDataEntry::name_offset")))
          .equals(UNLOADED_CLASSES)) {
        return entry + memory.i32(entry + structs.get("PerfDataEntry::data_offset"));
      }
    }
    return 0;
  }
}
