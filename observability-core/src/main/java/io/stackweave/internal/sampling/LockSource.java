package io.stackweave.internal.sampling;

import io.stackweave.CaptureOptions;
import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.probe.ProbeCalls;
import io.stackweave.internal.sampling.LockStacks.Charge;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.threads.MutexOwners;
import io.stackweave.internal.walker.Gap;
import io.stackweave.internal.walker.Place;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;

/**
 * Time waited for locks. About once in each interval it looks who waits, and charges the time since
 * its last look to each waiter's stack, and again to the stack of the lock's holder. So the
 * application's locks run no code of ours, and a wait counts whenever it began and ends.
 */
final class LockSource extends ChannelSource {
  /** It rests this many times as long as it worked, however many threads there are. */
  private static final int REST_PER_WORK = 9;

  /** The waits for one lock in one poll. */
  private static final class Queue {
    final KnownThread firstWaiter;
    final SeenWait firstWait;
    long weight;

    Queue(KnownThread firstWaiter, SeenWait firstWait) {
      this.firstWaiter = firstWaiter;
      this.firstWait = firstWait;
    }
  }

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
    waiters = new LockWaiters(sampler, new MutexOwners(unwinder.memory()));
    stacks = new LockStacks(sampler, unwinder, this::collector);
  }

  @Override
  public InterruptGenerator generator() {
    return InterruptGenerator.of(options);
  }

  @Override
  public void prepare() {
    super.prepare();
    ownTid = ProbeCalls.currentTid();
    waiters.prepare();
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
      long cpu = ProbeCalls.threadCpuTime(ownTid);
      poll();
      long interval = options.interval().toNanos();
      // At random times, which cannot fall in step with the application's.
      long next = interval / 2 + random.nextLong(interval);
      // One slow poll, such as the one that loads classes, is no reason to rest.
      long work = ProbeCalls.threadCpuTime(ownTid) - cpu;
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
  }

  private void poll() {
    stacks.beginPoll();
    long now = System.nanoTime();
    long elapsed = now - polledAt;
    polledAt = now;
    Map<Object, Queue> queues = new HashMap<>();
    waiters.forEach(
        (thread, wait) -> {
          if (takes(thread)) {
            chargeWaiter(thread, wait, elapsed);
            queues.computeIfAbsent(wait.lock(), lock -> new Queue(thread, wait)).weight += elapsed;
          }
        });
    for (Queue queue : queues.values()) {
      chargeHolder(queue);
    }
  }

  private void chargeWaiter(KnownThread thread, SeenWait wait, long weight) {
    Charge charge = new Charge(polledAt, weight, leaf(wait), wait.state());
    if (!stacks.charge(channel(), thread, charge, wait::goesOn)) {
      stacks.chargeGap(thread, charge, Gap.WAIT_TOO_SHORT);
    }
  }

  private void chargeHolder(Queue queue) {
    SeenWait wait = queue.firstWait;
    Charge charge = new Charge(polledAt, queue.weight, leaf(wait), ThreadState.HOLDING);
    SeenWait.Owner owner = wait.owner();
    KnownThread holder = owner == null ? null : waiters.find(owner);
    if (owner == null
        || holder == null
        || !stacks.charge(channel(), holder, charge, () -> owner.equals(wait.owner()))) {
      stacks.chargeGap(queue.firstWaiter, charge, Gap.OWNER_NOT_KNOWN);
    }
  }

  private Place leaf(SeenWait wait) {
    return leaves.computeIfAbsent(wait.lockName(), Place::stub);
  }
}
