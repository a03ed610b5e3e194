package io.stackweave.internal.sampling;

import io.stackweave.CaptureOptions;
import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.aggregate.SampledThread;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.probe.OwnCalls;
import io.stackweave.internal.probe.ProbeCalls;
import io.stackweave.internal.sampling.LockStacks.Charge;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.threads.MutexOwners;
import io.stackweave.internal.virtual.VirtualThreads;
import io.stackweave.internal.walker.Gap;
import io.stackweave.internal.walker.Place;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Time waited for locks. About once in each interval it looks who waits, and charges the time since
 * its last look to each waiter's stack, and again to the stack of the lock's holder. So the
 * application's locks run no code of ours, and a wait counts whenever it began and ends.
 */
final class LockSource extends ChannelSource {
  /** It rests this many times as long as it worked, however many threads there are. */
  private static final int REST_PER_WORK = 9;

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

  private final MonitorWaits monitors;
  private final VirtualWaiters virtuals;
  private final Map<Object, Queue> queues = new HashMap<>();
  private final LockWaiters waiters;
  private final LockStacks stacks;
  private final Map<String, Place> leaves = new HashMap<>();
  private final SplittableRandom random = new SplittableRandom(System.nanoTime());
  private int ownTid;
  private long polledAt;
  private long dueAt;
  private long lastWork;

  LockSource(CaptureOptions options, Sampler sampler, Unwinder unwinder) {
    super(options, sampler, unwinder);
    monitors = new MonitorWaits(unwinder.vm(), new UnmountedHolders(unwinder.unmountedStacks()));
    waiters = new LockWaiters(sampler, new MutexOwners(unwinder.memory()), monitors);
    virtuals = new VirtualWaiters(unwinder.unmountedStacks());
    stacks = new LockStacks(sampler, unwinder, monitors, this::collector);
  }

  @Override
  public InterruptGenerator generator() {
    return InterruptGenerator.of(options);
  }

  @Override
  public void prepare() {
    super.prepare();
    ownTid = OwnCalls.currentTid();
    waiters.prepare();
    virtuals.prepare();
  }

  @Override
  void open(Channel channel) {
    collector().weighsPerSample(options.interval().toNanos());
    channel.open(ProbeCalls.SNAPSHOT, 0);
    polledAt = dueAt = System.nanoTime();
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
      long cpu = OwnCalls.threadCpuTime(ownTid);
      poll();
      long interval = options.interval().toNanos();
      // At random times, which cannot fall in step with the application's.
      long next = interval / 2 + random.nextLong(interval);
      // One slow poll, such as the one that loads classes, is no reason to rest.
      long work = OwnCalls.threadCpuTime(ownTid) - cpu;
      dueAt = polledAt + Math.max(next, (1 + REST_PER_WORK) * Math.min(work, lastWork));
      lastWork = work;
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
    poll();
    super.flush();
  }

  @Override
  public void stop() {
    poll();
    super.stop();
  }

  @Override
  void conclude(Collector ended) {
    stacks.flush();
    VirtualThreads.noteUnlisted(ended::note);
  }

  private void poll() {
    stacks.beginPoll();
    long now = System.nanoTime();
    long elapsed = now - polledAt;
    polledAt = now;
    waiters.forEach(
        (thread, wait) -> {
          if (takes(thread)) {
            chargeWaiter(thread, wait, elapsed);
          }
        });
    virtuals.forEach(collector(), (thread, count) -> lookAtVirtual(thread, count, elapsed));
    for (Queue queue : queues.values()) {
      Charge charge = new Charge(polledAt, queue.weight, leaf(queue.first), ThreadState.HOLDING);
      if (!chargeHolder(queue.first, charge)) {
        stacks.chargeGap(NOBODY, charge, Gap.OWNER_NOT_KNOWN);
      }
    }
    queues.clear();
  }

  private void chargeWaiter(KnownThread thread, SeenWait wait, long weight) {
    Charge charge = enqueue(wait, weight);
    if (!stacks.charge(channel(), thread, charge, wait::goesOn, wait.isAtMonitor())) {
      stacks.chargeGap(thread, charge, Gap.WAIT_TOO_SHORT);
    }
  }

  private void lookAtVirtual(Thread thread, long count, long elapsed) {
    ThreadState state = VirtualThreads.stateOf(thread);
    KnownThread carrier = carrierOf(thread);
    SeenWait wait =
        switch (state) {
          case BLOCKED ->
              carrier == null
                  ? monitors.ofUnmounted(thread)
                  : monitors.ofBlocking(thread, carrier.tid);
          case WAITING, TIMED_WAITING -> ParkedWait.of(thread, state);
          default -> carrier == null || takes(carrier) ? null : waiters.mutexWaitOf(carrier);
        };
    if (wait != null && carrier != null) {
      chargeWaiter(carrier, wait, count * elapsed);
    } else if (wait != null) {
      Charge charge = enqueue(wait, count * elapsed);
      SampledThread row =
          count == 1 ? rowOf(thread) : collector().virtualRows().sharedBy(thread.getName());
      if (!virtuals.charge(collector(), thread, row, charge, wait::goesOn)) {
        stacks.chargeGap(row, charge, Gap.WAIT_TOO_SHORT);
      }
    }
  }

  private Charge enqueue(SeenWait wait, long weight) {
    queues.computeIfAbsent(wait.lock(), lock -> new Queue(wait)).weight += weight;
    return new Charge(polledAt, weight, leaf(wait), wait.state());
  }

  /** Returns false if there is no owner, or if it has changed meanwhile. */
  private boolean chargeHolder(SeenWait wait, Charge charge) {
    SeenWait.Owner owner = wait.owner();
    if (owner == null) {
      return false;
    }
    BooleanSupplier stillHolds = () -> owner.equals(wait.owner());
    KnownThread holder = waiters.find(owner);
    Thread virtual = owner.virtual();
    if (holder == null && virtual == null && owner.javaId() != 0) {
      virtual = virtuals.find(owner.javaId());
    }
    if (virtual != null) {
      holder = carrierOf(virtual);
    }
    return holder != null
        ? stacks.charge(channel(), holder, charge, stillHolds, false)
        : virtual != null
            && virtuals.charge(collector(), virtual, rowOf(virtual), charge, stillHolds);
  }

  private @Nullable KnownThread carrierOf(Thread virtual) {
    Thread carrier = VirtualThreads.carrierOf(virtual);
    return carrier == null ? null : waiters.find(new SeenWait.Owner(carrier.getId(), 0));
  }

  private SampledThread rowOf(Thread virtual) {
    return collector().virtualRows().of(virtual.getId(), virtual.getName());
  }

  private Place leaf(SeenWait wait) {
    return leaves.computeIfAbsent(wait.lockName(), Place::stub);
  }
}
