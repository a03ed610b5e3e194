package io.stackweave.internal.sampling;

import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.aggregate.SampledThread;
import io.stackweave.internal.definitions.SpanLink;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.probe.SpanTable;
import io.stackweave.internal.sampling.LockStacks.Charge;
import io.stackweave.internal.virtual.UnmountedStacks;
import io.stackweave.internal.virtual.VirtualThreads;
import io.stackweave.internal.walker.Walk;
import java.util.function.BooleanSupplier;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** The virtual threads' part in a lock profile: finding them, and the stacks of unmounted ones. */
final class VirtualWaiters {
  private static final int THREADS_PER_POLL = 128;

  private final UnmountedStacks stacks;
  private final Walk scratch = new Walk();
  private @Nullable Thread lastFound;

  VirtualWaiters(UnmountedStacks stacks) {
    this.stacks = stacks;
  }

  /** Loads what a poll needs. */
  void prepare() {
    if (VirtualThreads.canBeListed()) {
      VirtualThreads.visit(1, (thread, count) -> stacks.walk(thread, false));
    }
  }

  /** Visits those that the capture takes, or a random part, with how many each stands for. */
  void forEach(Collector collector, ObjLongConsumer<Thread> action) {
    if (VirtualThreads.canBeListed()) {
      VirtualThreads.visit(
          THREADS_PER_POLL,
          (thread, count) -> {
            if (count > 1) {
              collector.note(
                  "There are too many virtual threads to look at each. Their waits are estimated"
                      + " from about "
                      + THREADS_PER_POLL
                      + " that are picked at random each time.");
            }
            if (collector.virtualRows().takes(thread.getName())) {
              action.accept(thread, count);
            }
          });
    }
  }

  /** Searches all of them, unless it is the one that was asked for last. */
  @Nullable Thread find(long id) {
    if ((lastFound == null || lastFound.getId() != id) && VirtualThreads.canBeListed()) {
      lastFound = null;
      VirtualThreads.visit(
          Integer.MAX_VALUE,
          (thread, count) -> lastFound = thread.getId() == id ? thread : lastFound);
    }
    return lastFound;
  }

  /** Returns false if the thread had moved on by the time that its stack was read. */
  boolean charge(
      Collector into, Thread thread, SampledThread row, Charge charge, BooleanSupplier stillTrue) {
    SpanLink span = SpanTable.of(thread.getId());
    Walk walk = stacks.walk(thread, VirtualThreads.stateOf(thread) == ThreadState.RUNNABLE);
    if (walk == null || !stillTrue.getAsBoolean()) {
      return false;
    }
    into.add(
        row,
        scratch.only(walk.under(charge.leaf(), 0)),
        charge.time(),
        charge.weight(),
        charge.state());
    if (span != null) {
      into.tagLast(span.traceHigh(), span.traceLow(), span.span(), 0);
    }
    return true;
  }
}
