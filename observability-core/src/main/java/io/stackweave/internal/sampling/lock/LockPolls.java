package io.stackweave.internal.sampling.lock;

import io.stackweave.CaptureOptions;
import io.stackweave.internal.aggregate.SampledThread;
import io.stackweave.internal.aggregate.ThreadFilter;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.javathreads.JavaThread;
import io.stackweave.internal.locks.Holding;
import io.stackweave.internal.locks.LockOwner;
import io.stackweave.internal.locks.LockWait;
import io.stackweave.internal.sampling.lock.LockStacks.Charge;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.virtual.LiveWaits;
import io.stackweave.internal.virtual.UnmountedStacks;
import io.stackweave.internal.walker.stack.Gap;
import io.stackweave.internal.walker.stack.LockLeaves;
import io.stackweave.internal.walker.stack.Place;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * About once in each interval it looks who waits for a lock, and charges the time since its last
 * look to each waiter's stack, and again to the stack of the lock's holder. So the application's
 * locks run no code of ours, and a wait counts whenever it began and ends.
 */
public final class LockPolls {
  /** The polls take one part in so many of a core, however many threads there are. */
  private static final int PLATFORM_SHARE = 10, VIRTUAL_SHARE = 20;

  /** Under which the holders' side has the time of locks whose owner is not known. */
  private static final SampledThread NOBODY =
      new SampledThread() {
        @Override
        public String name() {
          return "(no known owner)";
        }

        @Override
        public Location toLocation() {
          return new Location(name(), 0, 0, false, 0, -1, Map.of());
        }
      };

  /** The waits for one lock in one poll. The first speaks for all. */
  private static final class Queue {
    final SeenWait first;
    long weight;

    Queue(SeenWait first) {
      this.first = first;
    }
  }

  private final LockSampling sampling;
  private final ThreadFilter filter;
  private final long interval;
  private final LiveWaits waits;
  private final VirtualWaiters virtuals;
  private final Map<Object, Queue> queues = new HashMap<>();
  private final PlatformWaiters waiters;
  private final LockStacks stacks;

  /** Null if threads were chosen by name. */
  private final @Nullable VmWaits vmWaits;

  private final LockLeaves leaves = new LockLeaves();
  private final SplittableRandom random = new SplittableRandom(System.nanoTime());
  private final PollPace platformPace = new PollPace(PLATFORM_SHARE);
  private final PollPace virtualPace;
  private long polledAt;
  private long dueAt;

  public LockPolls(
      CaptureOptions options, LockSampling sampling, LiveWaits waits, UnmountedStacks unmounted) {
    this.sampling = sampling;
    this.waits = waits;
    virtualPace = new PollPace(VIRTUAL_SHARE / waits.threads().costFactor());
    filter = new ThreadFilter(options.threads());
    interval = options.interval().toNanos();
    waiters = new PlatformWaiters(sampling, waits);
    virtuals = new VirtualWaiters(unmounted, waits.threads());
    stacks = new LockStacks(sampling);
    vmWaits = options.threads().isBlank() ? new VmWaits() : null;
  }

  /** Loads what a poll needs. */
  public void prepare() {
    waiters.prepare();
    virtuals.prepare();
  }

  public void start() {
    polledAt = dueAt = System.nanoTime();
    platformPace.start(polledAt);
    virtualPace.start(polledAt);
  }

  /** Polls if that is due, and returns within how many nanoseconds it wants the next call. */
  public long tick() {
    if (System.nanoTime() - dueAt >= 0) {
      poll(false);
      // At random times, which cannot fall in step with the application's.
      long next = polledAt + interval / 2 + random.nextLong(interval);
      dueAt = next - platformPace.restsUntil() > 0 ? next : platformPace.restsUntil();
    }
    return Math.max(0, dueAt - System.nanoTime());
  }

  /** Charges all the time up to now, and returns that moment. */
  public long pollAll() {
    poll(true);
    return polledAt;
  }

  /** Takes a stack that a poll has asked for. */
  public void accept(PolledThread thread, SampleRecord record) {
    stacks.accept(thread, record);
  }

  /** Ends a capture or a period, once all its stacks have been delivered. */
  public void conclude() {
    stacks.flush();
    leaves.clear();
    if (vmWaits != null) {
      vmWaits.conclude(sampling.collector());
    }
    waits.threads().noteUnlisted(sampling.collector()::note);
    waits.noteLimits(sampling.collector()::note);
  }

  /** Among very many virtual threads, those are looked at less often than the others. */
  private void poll(boolean last) {
    waits.beginPass();
    platformPace.poll(
        elapsed -> {
          stacks.beginPoll();
          polledAt = System.nanoTime();
          waiters.forEach(
              (thread, wait) -> {
                if (thread.isTakenBy(filter)
                    && (vmWaits == null || !vmWaits.takes(thread, wait, elapsed))) {
                  chargeWaiter(thread, wait, elapsed);
                }
              });
          chargeHolders();
        });
    if (last || System.nanoTime() - virtualPace.restsUntil() >= 0) {
      virtualPace.poll(
          elapsed -> {
            virtuals.forEach(
                sampling.collector(), (thread, count) -> lookAtVirtual(thread, count, elapsed));
            chargeHolders();
          });
    }
  }

  private void chargeHolders() {
    for (Queue queue : queues.values()) {
      Charge charge = new Charge(polledAt, queue.weight, leaf(queue.first), ThreadState.HOLDING);
      if (!chargeHolder(queue.first.lockWait(), charge)) {
        stacks.chargeGap(NOBODY, charge, Gap.OWNER_NOT_KNOWN);
      }
    }
    queues.clear();
  }

  private void chargeWaiter(PolledThread thread, SeenWait wait, long weight) {
    Charge charge = enqueue(wait, weight);
    if (!stacks.charge(thread, charge, wait.goesOn(), wait.isAtMonitor())) {
      stacks.chargeGap(thread, charge, Gap.WAIT_TOO_SHORT);
    }
  }

  private void lookAtVirtual(JavaThread thread, long count, long elapsed) {
    ThreadState state = thread.state();
    PolledThread carrier = waiters.carrierOf(thread);
    SeenWait wait = waiters.parked(thread, state);
    if (wait == null && carrier != null) {
      // Any other wait is the carrier's too, and has been counted if the capture takes that.
      wait = carrier.isTakenBy(filter) ? null : waiters.waitOf(carrier);
    } else if (state == ThreadState.BLOCKED) {
      wait =
          Objects.requireNonNullElse(
              SeenWait.by(() -> waits.ofUnmounted(thread, state), state),
              SeenWait.atSomeMonitor(thread));
    }
    if (wait != null && carrier != null) {
      chargeWaiter(carrier, wait, count * elapsed);
    } else if (wait != null) {
      Charge charge = enqueue(wait, count * elapsed);
      SampledThread row =
          count == 1 ? rowOf(thread) : sampling.collector().virtualRows().sharedBy(thread.name());
      if (!virtuals.charge(sampling.collector(), thread, row, charge, wait.goesOn())) {
        stacks.chargeGap(row, charge, Gap.WAIT_TOO_SHORT);
      }
    }
  }

  private Charge enqueue(SeenWait wait, long weight) {
    queues.computeIfAbsent(wait.lockWait().key(), lock -> new Queue(wait)).weight += weight;
    return new Charge(polledAt, weight, leaf(wait), wait.state());
  }

  /** Returns false if there is no owner, or if it has changed meanwhile. */
  private boolean chargeHolder(LockWait wait, Charge charge) {
    LockOwner owner = wait.owner();
    if (owner == null) {
      return false;
    }
    Holding holding = new Holding(wait, owner);
    PolledThread holder = waiters.find(owner);
    JavaThread virtual = holder == null ? waits.threadOf(holding) : null;
    if (virtual != null) {
      holder = waiters.carrierOf(virtual);
    }
    return holder != null
        ? stacks.charge(holder, charge, holding::lasts, false)
        : virtual != null
            && virtuals.charge(
                sampling.collector(), virtual, rowOf(virtual), charge, holding::lasts);
  }

  private SampledThread rowOf(JavaThread virtual) {
    return sampling.collector().virtualRows().of(virtual.id(), virtual.name());
  }

  private Place leaf(SeenWait wait) {
    return leaves.of(wait.lockName(), wait.lockWait().key());
  }
}
