package io.stackweave.internal.sampling.lock;

import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.aggregate.SampledThread;
import io.stackweave.internal.definitions.SpanLink;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.javathreads.JavaThread;
import io.stackweave.internal.javathreads.JavaThreadList;
import io.stackweave.internal.sampling.lock.LockStacks.Charge;
import io.stackweave.internal.virtual.UnmountedStacks;
import io.stackweave.internal.walker.stack.Walk;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BooleanSupplier;
import java.util.function.ObjLongConsumer;

/** The virtual threads' part in a lock profile: finding them, and the stacks of unmounted ones. */
final class VirtualWaiters {
  /** Past so many threads, a poll looks at a random part. */
  private static final int MOST_SEARCHED = 1 << 20;

  /** After twice so many stacks, a poll halves its share of the waiters with each so many. */
  private static final int STACKS_PER_STEP = 64;

  private final UnmountedStacks stacks;
  private final JavaThreadList threads;
  private final Walk scratch = new Walk();

  /** In this poll: how many waiters were found and taken, the next to take, and its run's start. */
  private long found, taken, next, runStart;

  VirtualWaiters(UnmountedStacks stacks, JavaThreadList threads) {
    this.stacks = stacks;
    this.threads = threads;
  }

  /** Loads what a poll needs. */
  void prepare() {
    threads.visit(1, (thread, count) -> stacks.walk(thread, false));
  }

  /**
   * Visits the threads that may wait for a lock, with how many each stands for. It looks at all,
   * since a random part of a crowd would seldom have the few that wait. An idle one costs a few
   * reads.
   */
  void forEach(Collector collector, ObjLongConsumer<JavaThread> action) {
    found = taken = next = runStart = 0;
    threads.visitPossibleWaiters(
        MOST_SEARCHED,
        (thread, count) -> {
          if (collector.virtualRows().takes(thread.name())) {
            long standsFor = thread.carrierId() != 0 ? count : count * pick();
            if (standsFor > 1) {
              collector.note(
                  "There are too many virtual threads to take the stack of each that waits. A part"
                      + " is picked at random each time, and counts for the others.");
            }
            if (standsFor > 0) {
              action.accept(thread, standsFor);
            }
          }
        });
  }

  /** One waiter is taken at random from each run. Returns the run's length if it is this, or 0. */
  private long pick() {
    long run = runLength();
    if (found++ != next) {
      return 0;
    }
    runStart += run;
    taken++;
    next = runStart + ThreadLocalRandom.current().nextLong(runLength());
    return run;
  }

  private long runLength() {
    return 1L << Math.max(0, taken / STACKS_PER_STEP - 1);
  }

  /** Returns false if the thread had moved on by the time that its stack was read. */
  boolean charge(
      Collector into,
      JavaThread thread,
      SampledThread row,
      Charge charge,
      BooleanSupplier stillTrue) {
    SpanLink span = thread.span();
    Walk walk = stacks.walk(thread, thread.state() == ThreadState.RUNNABLE);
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
