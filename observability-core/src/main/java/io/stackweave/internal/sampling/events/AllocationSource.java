package io.stackweave.internal.sampling.events;

import io.stackweave.BusyException;
import io.stackweave.CaptureOptions;
import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.aggregate.SampledThread;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.probe.AllocationCalls;
import io.stackweave.internal.probe.ProbeCalls;
import io.stackweave.internal.sampling.Channel;
import io.stackweave.internal.sampling.EventSource;
import io.stackweave.internal.sampling.KnownThread;
import io.stackweave.internal.sampling.Sampler;
import io.stackweave.internal.sampling.ThreadCatalog;
import io.stackweave.internal.sampling.Unwinder;
import io.stackweave.internal.sampling.memory.Allocator;
import io.stackweave.internal.sampling.memory.HeapAllocator;
import io.stackweave.internal.sampling.memory.NativeAllocator;
import io.stackweave.internal.sampling.memory.Total;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.walker.stack.Gap;
import io.stackweave.internal.walker.stack.Place;
import io.stackweave.internal.walker.stack.Walk;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Allocated bytes. The allocating thread copies its own stack, about once for each interval. */
class AllocationSource extends ChannelSource {
  private static final int MAX_CACHED_LEAVES = 4096;

  final Allocator allocator;

  private final Map<String, Place> leaves = new HashMap<>();
  private final Walk kept = new Walk();
  private final Sampler sampler;
  private @Nullable Total total;

  AllocationSource(
      CaptureOptions options, Sampler sampler, Unwinder unwinder, Allocator allocator) {
    super(options, sampler, unwinder);
    this.allocator = allocator;
    this.sampler = sampler;
  }

  static EventSource ofHeap(CaptureOptions options, Sampler sampler, Unwinder unwinder) {
    Allocator heap = new HeapAllocator(sampler.probe(), unwinder.vm(), options.intervalBytes());
    return new AllocationSource(options, sampler, unwinder, heap);
  }

  static EventSource ofNative(CaptureOptions options, Sampler sampler, Unwinder unwinder) {
    Allocator hooks =
        new NativeAllocator(sampler.probe(), sampler.process().files(), unwinder.vm(), options);
    return new AllocationSource(options, sampler, unwinder, hooks);
  }

  /** Whether each sample is followed until it is freed. */
  boolean keeps() {
    return false;
  }

  /** The mean weight of a sample. */
  long interval() {
    return options.intervalBytes();
  }

  @Override
  public InterruptGenerator generator() {
    return InterruptGenerator.of(options);
  }

  @Override
  public void prepare() {
    super.prepare();
    allocator.prepare();
  }

  @Override
  void open(Channel channel) {
    collector().weighsPerSample(interval());
    channel.open(ProbeCalls.HOOKED, interval());
    switch (allocator.start(channel.number(), keeps())) {
      case AllocationCalls.STARTED -> {}
      case AllocationCalls.UNSUPPORTED ->
          throw new IllegalStateException(
              "This JVM cannot give the event "
                  + options.event()
                  + "; it needs JDK 11 or later with JVMTI, as in the usual server builds of"
                  + " OpenJDK");
      case AllocationCalls.TAKEN ->
          throw new IllegalStateException(
              "The JVM's allocation sampler serves one agent at a time, and another has it. Turn"
                  + " off the other profiler's allocation sampling, or restart the JVM without it");
      default ->
          throw new BusyException(
              "Another copy of Stackweave in this process is capturing "
                  + options.event()
                  + "; wait for it to end");
    }
    total = allocator.total(channel.number()).orElse(null);
    if (total != null) {
      total.begin(threads(), this::hasAllSamplesOf);
    }
  }

  @Override
  public final void accept(KnownThread thread, SampleRecord record) {
    if (record.type() == SampleRecord.STACK) {
      if (total != null) {
        total.sampled(thread, record.weight());
      }
      acceptSample(thread, record);
    } else if (total != null) {
      total.ended(thread, record.time(), record.weight());
    }
  }

  void acceptSample(KnownThread thread, SampleRecord record) {
    super.accept(thread, record);
  }

  @Override
  public void resume(Collector into) {
    into.weighsPerSample(interval());
    super.resume(into);
  }

  @Override
  public long tick() {
    allocator.tick();
    return super.tick();
  }

  @Override
  public void onNamed(KnownThread thread) {
    if (thread.isOurs()) {
      channel().select(thread, false);
    } else {
      super.onNamed(thread);
    }
  }

  @Override
  void collect(KnownThread thread, SampleRecord record, Collector into) {
    Place[] stack = stackOf(thread, record);
    if (stack != null) {
      add(named(thread), stack, record, into);
    }
  }

  @Override
  void conclude(Collector ended) {
    if (probe.allocations().takeThinned(channel().number()) != 0) {
      ended.note(
          "Samples came faster than they could be read, so for a while fewer were taken, and each"
              + " stands for more "
              + options.event().unit()
              + ". Totals are still right on average. A "
              + (options.intervalBytes() > 0 ? "longer interval or a " : "")
              + "larger ring-size avoids that.");
    }
    if (total != null) {
      total.check(ended).ifPresent(shortfall -> show(shortfall, ended));
    }
  }

  /** Adds the bytes that no sample stands for, as a gap. */
  void show(Total.Shortfall shortfall, Collector ended) {
    Place[] stack = {Place.stub(shortfall.cause()), Place.of(Gap.NOT_SAMPLED)};
    long time = ended.endNanos() - 1;
    for (Map.Entry<SampledThread, Long> part : shortfall.bytes().entrySet()) {
      SampledThread thread = part.getKey() instanceof KnownThread one ? named(one) : part.getKey();
      ended.add(thread, kept.only(stack), time, part.getValue(), ThreadState.RUNNABLE);
    }
  }

  @Override
  public void flush() {
    readTotal();
    super.flush();
  }

  @Override
  public final void stop() {
    readTotal();
    beforeClosing();
    // While the hooks are still in.
    allocator.conclude(collector());
    super.stop();
  }

  void beforeClosing() {}

  private void readTotal() {
    if (total != null) {
      total.read(threads());
    }
  }

  private List<KnownThread> threads() {
    return sampler.listThreads().stream().map(ThreadCatalog.Listed::thread).toList();
  }

  /** Under a filter, a thread that was renamed has been sampled for only part of the time. */
  private boolean hasAllSamplesOf(SampledThread thread) {
    return thread instanceof KnownThread known
        && !known.isOurs()
        && takes(known)
        && (known.renames() == 0 || options.threads().isBlank());
  }

  final void add(SampledThread thread, Place[] stack, SampleRecord record, Collector into) {
    unwinder.collect(thread, kept.only(stack), record, ThreadState.RUNNABLE, into);
  }

  /** The stack under its type or call; null for an allocation of Stackweave's own. */
  final Place @Nullable [] stackOf(KnownThread thread, SampleRecord record) {
    if (thread.isOurs()) {
      onNamed(thread);
      return null;
    }
    Walk walk = unwinder.walk(record);
    Place probe = walk.place(0);
    int from = 0;
    while (from < walk.size() && walk.place(from).sharesModuleWith(probe)) {
      from++;
    }
    if (allocator.isProbes(walk, from)) {
      return null;
    }
    return walk.under(leaf(record.allocationName()), allocator.firstCaller(walk, from));
  }

  private Place leaf(String recorded) {
    Place leaf = leaves.get(recorded);
    if (leaf == null) {
      if (leaves.size() == MAX_CACHED_LEAVES) {
        leaves.clear();
      }
      leaf = Place.stub(allocator.leafName(recorded));
      leaves.put(recorded, leaf);
    }
    return leaf;
  }
}
