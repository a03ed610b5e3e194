package io.stackweave.internal.virtual;

import io.stackweave.internal.aggregate.DeferredSample;
import io.stackweave.internal.definitions.properties.Waits;
import io.stackweave.internal.locks.Holding;
import io.stackweave.internal.locks.LockWait;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.walker.stack.Walk;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A thread's stack in a snapshot, with what was true of the thread at that very instant.
 *
 * @param tid the kernel thread that it was on, or 0
 * @param cpuNanos that thread's CPU time, or -1
 * @param isCurrent whether the thread is still where the stack shows it, or that shows nothing
 * @param held those of the locks that it was asked about
 */
public record TakenStack(
    DeferredSample sample,
    int tid,
    long cpuNanos,
    BooleanSupplier isCurrent,
    @Nullable LockWait lockWait,
    Waits inKernel,
    Set<Holding> held) {
  /** Gets a stack that was asked for. The walk and the record are valid only during the call. */
  public interface Answer {
    /** There is no record if the thread did not answer. */
    void accept(TakenStack taken, Walk walk, @Nullable SampleRecord record);
  }

  /** Of a virtual thread that is on no carrier. Nothing tells whether it has run since. */
  static TakenStack unmounted(DeferredSample sample, @Nullable LockWait wait, Set<Holding> held) {
    return new TakenStack(sample, 0, -1, () -> false, wait, Waits.NONE, held);
  }
}
