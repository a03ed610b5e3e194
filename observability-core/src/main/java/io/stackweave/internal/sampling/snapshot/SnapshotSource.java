package io.stackweave.internal.sampling.snapshot;

import io.stackweave.CaptureOptions;
import io.stackweave.Event;
import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.aggregate.ThreadFilter;
import io.stackweave.internal.background.Clock;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.definitions.Virtual;
import io.stackweave.internal.definitions.properties.Waits.Owner;
import io.stackweave.internal.host.room.HeapRoom;
import io.stackweave.internal.javathreads.JavaThread;
import io.stackweave.internal.locks.DumpThread;
import io.stackweave.internal.locks.Holding;
import io.stackweave.internal.locks.LockGraph;
import io.stackweave.internal.locks.LockOwner;
import io.stackweave.internal.locks.LockWait;
import io.stackweave.internal.probe.ProbeCalls;
import io.stackweave.internal.queues.QueueSnapshot;
import io.stackweave.internal.sampling.Channel;
import io.stackweave.internal.sampling.EventSource;
import io.stackweave.internal.sampling.KnownThread;
import io.stackweave.internal.sampling.Receiver;
import io.stackweave.internal.sampling.Sampler;
import io.stackweave.internal.sampling.ThreadCatalog;
import io.stackweave.internal.sampling.Unwinder;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.threads.DescriptorCensus;
import io.stackweave.internal.values.Inspection;
import io.stackweave.internal.virtual.LiveWaits;
import io.stackweave.internal.virtual.TakenStack;
import io.stackweave.internal.virtual.VirtualSnapshot;
import io.stackweave.internal.walker.stack.Walk;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Takes one stack from each thread. All are copied before any is walked, so that they lie close in
 * time. Then the holders of the locks that they wait for are found, which may take some again.
 */
public final class SnapshotSource implements EventSource, Receiver {
  /** A runnable thread may wait this long for a core. */
  private static final long DEADLINE = TimeUnit.SECONDS.toNanos(5);

  private static final long SHORTEST_PAUSE = TimeUnit.MICROSECONDS.toNanos(100);
  private static final long LONGEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(20);

  /** For its request, and for what is known of its locks. */
  private static final int HEAP_PER_THREAD = 2048;

  private final CaptureOptions options;
  private final Sampler sampler;
  private final Unwinder unwinder;
  private final LiveWaits waits;
  private final Clock clock;
  private final Map<Integer, SnapshotThread> byTid = new LinkedHashMap<>();
  private final Map<Long, SnapshotThread> byJavaId = new HashMap<>();
  private @Nullable Channel channel;
  private @Nullable Collector collector;
  private @Nullable StackRequests requests;
  private @Nullable VirtualSnapshot virtual;
  private @Nullable Inspection inspection;
  private @Nullable LockGraph locks;
  private boolean complete;
  private long deadline;
  private long pause;

  public SnapshotSource(CaptureOptions options, Sampler sampler, Unwinder unwinder, Clock clock) {
    this.options = options;
    this.sampler = sampler;
    this.unwinder = unwinder;
    this.clock = clock;
    waits = unwinder.waits();
  }

  @Override
  public InterruptGenerator generator() {
    return new InterruptGenerator(Event.SNAPSHOT, 0);
  }

  @Override
  public void prepare() {
    channel = sampler.allot(this);
  }

  @Override
  public void start(Collector into) {
    collector = into;
    requests =
        new StackRequests(sampler, channel(), unwinder, into, waits, clock, options.kernel());
    long room = options.values() ? HeapRoom.spare(into.limitBytes()) : into.limitBytes();
    inspection =
        new Inspection(
            unwinder.vm(),
            new Inspection.Scope(options.values(), options.threads().isEmpty(), true, room));
    channel().open(ProbeCalls.SNAPSHOT, 0);
    askAll();
  }

  /** Forgets the stacks that it has, and asks every thread for one. */
  private void askAll() {
    byTid.clear();
    byJavaId.clear();
    ThreadFilter filter = new ThreadFilter(options.threads());
    if (waits.threads().hasVirtual()) {
      virtual =
          new VirtualSnapshot(
              filter,
              collector(),
              unwinder.unmountedStacks(),
              waits,
              new Carriers(),
              inspection(),
              unwinder.vm());
    }
    List<SnapshotThread> asked = list(filter);
    HeapRoom.require(
        (long) HEAP_PER_THREAD * asked.size(),
        "A snapshot of " + asked.size() + " threads",
        "Pick fewer threads by name, or raise -Xmx.");
    inspection().beforeCopies();
    for (int first = 0, end; first < asked.size(); first = end) {
      end = first + Math.min(asked.size() - first, inspection().batchSize());
      if (first > 0 && requests().areAnswered()) {
        inspection().beforeCopies();
      }
      requests()
          .askAll(
              asked.subList(first, end),
              thread -> (taken, walk, record) -> keep(thread, taken, walk, record));
      requests().collect();
    }
    deadline = clock.now() + DEADLINE;
  }

  /** Asks again, ever less often. In between, the walker serves the other captures. */
  @Override
  public long tick() {
    if (pause > 0) {
      requests().askAgain();
    }
    if (clock.now() - deadline >= 0) {
      requests().giveUp();
    }
    if (requests().areAnswered() && locks == null) {
      endRound();
    }
    if (requests().areAnswered() && locks != null) {
      inspection().beforeCopies();
      complete = !locks.findHolders();
      waits.beginPass();
      requests().collect();
      deadline = clock.now() + DEADLINE;
    }
    pause = Math.max(SHORTEST_PAUSE, Math.min(LONGEST_PAUSE, 2 * pause));
    return pause;
  }

  @Override
  public boolean complete() {
    return complete;
  }

  @Override
  public void flush() {
    collector().stoppedAt(channel().flush());
  }

  @Override
  public void resume(Collector into) {
    collector = into;
  }

  @Override
  public void stop() {
    channel().close();
    requests().giveUp();
    LockGraph graph = locks != null ? locks : new LockGraph(allThreads(), this::holderOf);
    inspection().finish(collector()::describeCapture, this::note);
    graph.finish(this::note);
    waits.noteLimits(this::note);
    byTid.values().forEach(thread -> thread.addTo(collector(), graph));
    if (virtual != null) {
      virtual.finish(graph);
    }
    QueueSnapshot.addTo(collector(), unwinder.tables(), new ThreadFilter(options.threads()), true);
    if (!collector().hasThreads()) {
      note("No thread's name matches \"" + options.threads() + "\".");
    }
    collector().stoppedAt(System.nanoTime());
    DescriptorCensus.take(sampler.process().files())
        .ifPresentOrElse(
            open -> open.toProperties().forEach(collector()::describeCapture),
            () -> collector().note("Descriptors are not counted: this user may not list them."));
  }

  @Override
  public void abandon() {
    if (channel != null) {
      channel.discard();
    }
  }

  @Override
  public void note(String note) {
    collector().note(note);
  }

  @Override
  public void accept(KnownThread thread, SampleRecord record) {
    if (requests != null) {
      requests.accept(thread, record);
    }
  }

  /** Returns the threads to ask. The others are kept for the names of holders. */
  private List<SnapshotThread> list(ThreadFilter filter) {
    List<SnapshotThread> asked = new ArrayList<>();
    sampler.process().threads().awaitReadable();
    for (ThreadCatalog.Listed listed : sampler.listThreads()) {
      String name = listed.thread().name();
      SnapshotThread thread =
          new SnapshotThread(
              listed, filter.takesAll() || filter.takes(name), requests(), inspection());
      byTid.put(listed.thread().tid, thread);
      byJavaId.put(listed.thread().javaId, thread);
      if (thread.wanted || (virtual != null && waits.threads().mayCarry(name))) {
        asked.add(thread);
      }
    }
    byJavaId.remove(0L);
    waits.forgetThreads();
    return asked;
  }

  private void keep(
      SnapshotThread thread, TakenStack taken, Walk walk, @Nullable SampleRecord record) {
    thread.timeAt(taken);
    boolean carries =
        virtual != null
            && record != null
            && record.virtualThreadId() != 0
            && virtual.takeOver(thread.toLocation(), thread.wanted, taken, walk, record);
    if (!carries && thread.wanted) {
      thread.keep(taken, walk, record);
    }
  }

  /** Every kernel thread has its stack. If threads wait for a pool, all are taken again. */
  private void endRound() {
    List<DumpThread> threads = allThreads();
    pause = 0;
    if (inspection().wantsAnotherRound()) {
      waits.beginPass();
      askAll();
    } else {
      locks = new LockGraph(threads, this::holderOf);
    }
  }

  private List<DumpThread> allThreads() {
    List<DumpThread> threads = new ArrayList<>(byTid.values());
    if (virtual != null) {
      threads.addAll(virtual.readUnmounted(sampler::drainAll));
    }
    return threads;
  }

  /** What a lock says of a carrier is true of the virtual thread on it. */
  private @Nullable DumpThread holderOf(Holding holding) {
    int tid = holding.owner().ownTid();
    long id = tid != 0 && virtual != null ? waits.runningOn(tid) : holding.owner().javaId();
    if (tid != 0 && virtual != null && !(holding.lasts() && waits.runningOn(tid) == id)) {
      // A carrier may have gone on to another thread since the lock was read.
      return null;
    }
    SnapshotThread thread = tid != 0 ? byTid.get(tid) : byJavaId.get(id);
    boolean platform = id == 0 || byJavaId.containsKey(id);
    JavaThread unlisted = null;
    if (!platform) {
      DumpThread found = virtual == null ? null : virtual.find(id);
      if (found == null) {
        unlisted = waits.threadOf(new Holding(holding.wanted(), new LockOwner(0, id, null)));
        found = virtual == null || unlisted == null ? null : virtual.addLate(unlisted);
      }
      if (found != null) {
        return found;
      }
    }
    // Before JDK 24 a virtual thread passes for its carrier at times, also while it holds a lock.
    boolean mayCarry =
        tid != 0 && virtual != null && thread != null && waits.threads().mayCarry(thread.name());
    if (thread != null && (thread.hasStack() || (platform && !thread.wanted && !mayCarry))) {
      return thread;
    }
    if (unlisted == null) {
      return null;
    }
    boolean unnamed = unlisted.name().isEmpty() && unlisted.isVirtual();
    return new DumpThread.Unlisted(new Owner(0, id, unnamed ? Virtual.UNNAMED : unlisted.name()));
  }

  private Channel channel() {
    return Objects.requireNonNull(channel);
  }

  private Collector collector() {
    return Objects.requireNonNull(collector);
  }

  private Inspection inspection() {
    return Objects.requireNonNull(inspection);
  }

  private StackRequests requests() {
    return Objects.requireNonNull(requests);
  }

  private final class Carriers implements VirtualSnapshot.Carriers {
    @Override
    public String nameOf(long carrierId) {
      return Objects.requireNonNull(byJavaId.get(carrierId)).name();
    }

    @Override
    public @Nullable LockWait waitOf(long carrierId) {
      SnapshotThread carrier = byJavaId.get(carrierId);
      return carrier == null ? null : carrier.waitNow();
    }

    @Override
    public void ask(long carrierId, List<Holding> holdings, TakenStack.Answer answer) {
      SnapshotThread carrier = byJavaId.get(carrierId);
      if (carrier != null) {
        requests().ask(carrier, holdings, answer);
      }
    }
  }
}
