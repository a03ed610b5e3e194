package io.stackweave.internal.vitals.jvm;

import io.stackweave.internal.definitions.vitals.Counter;
import io.stackweave.internal.hotspot.tables.VitalStatics;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.Unreadable;
import io.stackweave.internal.vitals.gauge.Gauge;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The code cache and the compilers. */
final class CodeGauge implements Gauge {
  private static final int COMPILING = 1;

  /** From a code heap's name: back to its free segments, and on to how often it was full. */
  private static final int FREE_BEFORE_NAME = 24, FULL_AFTER_NAME = 24;

  /** From the size of its segments. JDK 8 has no name to go by. */
  private static final int NEXT_SEGMENT = 8, FIRST_FREE = 24, LAST_NAME = 64;

  private final VmView vm;
  private final long size;
  private final List<Heap> heaps = new ArrayList<>();

  /** The tables end with the size of a code heap's segments. The rest is found from there. */
  private record Heap(int segmentShift, long nextAt, long freeAt, long fullAt) {}

  CodeGauge(VmView vm, long[] codeHeaps) {
    this.vm = vm;
    size = vm.size("ReservedCodeCacheSize");
    for (long heap : codeHeaps) {
      Heap found = layOut(heap + vm.structs.get("CodeHeap::_log2_segment_size"));
      if (found == null) {
        heaps.clear();
        break;
      }
      heaps.add(found);
    }
  }

  private @Nullable Heap layOut(long shiftAt) {
    int shift = vm.memory.i32(shiftAt);
    long nextAt = shiftAt + NEXT_SEGMENT;
    if (vm.structs.has("CodeCache::_heap")) {
      return new Heap(shift, nextAt, shiftAt + FIRST_FREE, vm.symbol(VitalStatics.CODE_CACHE_FULL));
    }
    for (long at = shiftAt + FIRST_FREE + FREE_BEFORE_NAME; at <= shiftAt + LAST_NAME; at += 8) {
      try {
        if (vm.memory.text(vm.memory.word(at)).startsWith("Code")) {
          return new Heap(shift, nextAt, at - FREE_BEFORE_NAME, at + FULL_AFTER_NAME);
        }
      } catch (Unreadable notAName) {
        // It may be the next word.
      }
    }
    return null;
  }

  @Override
  public void read(Reading into) {
    Memory memory = vm.memory;
    long used = 0;
    long full = 0;
    for (Heap heap : heaps) {
      used += (memory.word(heap.nextAt()) - memory.word(heap.freeAt())) << heap.segmentShift();
      full = heap.fullAt() == 0 ? -1 : full + memory.i32(heap.fullAt());
    }
    into.putIfKnown(Counter.CODE_CACHE_SIZE, size);
    if (used > 0 && used <= size) {
      into.put(Counter.CODE_CACHE_USED, used);
      into.putIfKnown(Counter.CODE_CACHE_FULL, full);
    }
    into.putIfKnown(Counter.COMPILATIONS, vm.perf.number("sun.ci.totalCompiles"));
    long compilingAt = vm.symbol(VitalStatics.COMPILING);
    if (compilingAt != 0) {
      into.put(Counter.COMPILER_STOPPED, memory.i32(compilingAt) == COMPILING ? 0 : 1);
    }
    // The table's first cell has the sum of the others.
    long trapsAt = vm.symbol(VitalStatics.DEOPTIMIZATIONS);
    if (trapsAt != 0) {
      into.put(Counter.DEOPTIMIZATIONS, memory.unsigned(trapsAt, Integer.BYTES));
    }
  }
}
