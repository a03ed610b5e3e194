package io.stackweave.internal.sampling;

import io.stackweave.CaptureOptions;
import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.aggregate.SampledThread;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.hotspot.LockOwner;
import io.stackweave.internal.locks.Holding;
import io.stackweave.internal.locks.LockWait;
import io.stackweave.internal.probe.ProbeCalls;
import io.stackweave.internal.sampling.LockStacks.Charge;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.virtual.LiveWaits;
import io.stackweave.internal.virtual.VirtualThreads;
import io.stackweave.internal.walker.Gap;
import io.stackweave.internal.walker.LockLeaves;
import io.stackweave.internal.walker.Place;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;

/**
 * Time waited for locks. About once in each interval it looks who waits, and charges the time since
 * its last look to each waiter's stack, and again to the stack of the lock's holder. So the
 * application's locks run no code of ours, and a wait counts whenever it began and ends.
 */
final class LockSource extends ChannelSource {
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

  private final LiveWaits waits;
  private final VirtualWaiters virtuals;
  private final Map<Object, Queue> queues = new HashMap<>();
  private final LockWaiters waiters;
  private final LockStacks stacks;
  private final LockLeaves leaves = new LockLeaves();
  private final SplittableRandom random = new SplittableRandom(System.nanoTime());
  private final PollPace platformPace = new PollPace(PLATFORM_SHARE);
  private final PollPace virtualPace = new PollPace(VIRTUAL_SHARE);
  private long polledAt;
  private long dueAt;

  LockSource(CaptureOptions options, Sampler sampler, Unwinder unwinder) {
    super(options, sampler, unwinder);
    waits = new LiveWaits(unwinder.vm(), unwinder.memory());
    waiters = new LockWaiters(sampler, waits);
    virtuals = new VirtualWaiters(unwinder.unmountedStacks(), waits);
    stacks = new LockStacks(sampler, unwinder, this::collector);
  }

  @Override
  public InterruptGenerator generator() {
    return InterruptGenerator.of(options);
  }

  @Override
  public void prepare() {
    super.prepare();
    waiters.prepare();
    virtuals.prepare();
  }

  @Override
  void open(Channel channel) {
    collector().weighsPerSample(options.interval().toNanos());
    channel.open(ProbeCalls.SNAPSHOT, 0);
    polledAt = dueAt = System.nanoTime();
    platformPace.start(polledAt);
    virtualPace.start(polledAt);
  }

  @Override
  public void resume(Collector into) {
    into.weighsPerSample(options.interval().toNanos());
    leaves.clear();
    super.resume(into);
  }

  @Override
  public long tick() {
    super.tick();
    if (System.nanoTime() - dueAt >= 0) {
      poll(false);
      long interval = options.interval().toNanos();
      // At random times, which cannot fall in step with the application's.
      long next = polledAt + interval / 2 + random.nextLong(interval);
      dueAt = next - platformPace.restsUntil() > 0 ? next : platformPace.restsUntil();
    }
    return Math.max(0, dueAt - System.nanoTime());
  }

  /** The thread filter picks waiters, and their holders may be any threads. */
  @Override
  public void accept(KnownThread thread, SampleRecord record) {
    stacks.accept(thread, record);
  }

  @Override
  public void onNamed(KnownThread thread) {
    waiters.markStale();
  }

  @Override
  public void flush() {
    poll(true);
    super.flush();
  }

  @Override
  public void stop() {
    poll(true);
    super.stop();
  }

  @Override
  void conclude(Collector ended) {
    stacks.flush();
    VirtualThreads.noteUnlisted(ended::note);
    waits.noteLimits(ended::note);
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
                if (takes(thread)) {
                  chargeWaiter(thread, wait, elapsed);
                }
              });
          chargeHolders();
        });
    if (last || System.nanoTime() - virtualPace.restsUntil() >= 0) {
      virtualPace.poll(
          elapsed -> {
            virtuals.forEach(collector(), (thread, count) -> lookAtVirtual(thread, count, elapsed));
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

  private void chargeWaiter(KnownThread thread, SeenWait wait, long weight) {
    Charge charge = enqueue(wait, weight);
    if (!stacks.charge(channel(), thread, charge, wait.goesOn(), wait.isAtMonitor())) {
      stacks.chargeGap(thread, charge, Gap.WAIT_TOO_SHORT);
    }
  }

  private void lookAtVirtual(Thread thread, long count, long elapsed) {
    ThreadState state = VirtualThreads.stateOf(thread);
    KnownThread carrier = waiters.carrierOf(thread);
    SeenWait wait = waiters.parked(thread, state);
    if (wait == null && carrier != null) {
      // Any other wait is the carrier's too, and has been counted if the capture takes that.
      wait = takes(carrier) ? null : waiters.waitOf(carrier);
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
          count == 1 ? rowOf(thread) : collector().virtualRows().sharedBy(thread.getName());
      if (!virtuals.charge(collector(), thread, row, charge, wait.goesOn())) {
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
    KnownThread holder = waiters.find(owner);
    Thread virtual = holder == null ? waits.threadOf(holding) : null;
    if (virtual != null) {
      holder = waiters.carrierOf(virtual);
    }
    return holder != null
        ? stacks.charge(channel(), holder, charge, holding::lasts, false)
        : virtual != null
            && virtuals.charge(collector(), virtual, rowOf(virtual), charge, holding::lasts);
  }

  private SampledThread rowOf(Thread virtual) {
    return collector().virtualRows().of(virtual.getId(), virtual.getName());
  }

  private Place leaf(SeenWait wait) {
    return leaves.of(wait.lockName(), wait.lockWait().key());
  }
}
