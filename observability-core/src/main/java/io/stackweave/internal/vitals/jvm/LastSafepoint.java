package io.stackweave.internal.vitals.jvm;

import io.stackweave.internal.definitions.vitals.Mark;
import io.stackweave.internal.hotspot.tables.VitalStatics;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.Unreadable;
import org.jspecify.annotations.Nullable;

/**
 * The VM's record of its latest safepoint. Times count from the VM's start.
 *
 * @param operation what it was for, as in {@code ThreadDump}
 */
record LastSafepoint(long begin, long reached, long end, String operation) {
  private static final int MAX_OPERATIONS = 256;

  /** Null before JDK 13, and for a stripped libjvm. */
  static @Nullable LastSafepoint read(VmView vm, VmClock clock) {
    if (!clock.knowsMonotonic()
        || VitalStatics.LAST_SAFEPOINT.stream().anyMatch(s -> vm.symbol(s) == 0)) {
      return null;
    }
    Memory memory = vm.memory;
    int type =
        Unreadable.within(memory.i32(vm.symbol(VitalStatics.SAFEPOINT_TYPE)), 0, MAX_OPERATIONS);
    return new LastSafepoint(
        clock.sinceStart(memory.word(vm.symbol(VitalStatics.SAFEPOINT_BEGAN))),
        clock.sinceStart(memory.word(vm.symbol(VitalStatics.SAFEPOINT_REACHED))),
        clock.sinceStart(memory.word(vm.symbol(VitalStatics.SAFEPOINT_ENDED))),
        memory.text(
            memory.word(vm.symbol(VitalStatics.OPERATION_NAMES) + (long) Long.BYTES * type)));
  }

  boolean hasEnded() {
    return end >= begin;
  }

  /** Shenandoah's pauses are known by nothing else. */
  Mark.Kind kind() {
    return operation.startsWith("Shenandoah") ? Mark.Kind.GC : Mark.Kind.SAFEPOINT;
  }
}
