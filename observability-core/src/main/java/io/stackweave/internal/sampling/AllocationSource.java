package io.stackweave.internal.sampling;

import io.stackweave.BusyException;
import io.stackweave.CaptureOptions;
import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.probe.ProbeCalls;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.walker.Place;
import io.stackweave.internal.walker.Walk;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Allocated bytes. The allocating thread copies its own stack, about once for each interval. */
class AllocationSource extends ChannelSource {
  private static final int MAX_CACHED_LEAVES = 4096;

  final Allocator allocator;

  private final Map<String, Place> leaves = new HashMap<>();
  private final Walk kept = new Walk();

  AllocationSource(
      CaptureOptions options, Sampler sampler, Unwinder unwinder, Allocator allocator) {
    super(options, sampler, unwinder);
    this.allocator = allocator;
  }

  /** Whether each sample is followed until it is freed. */
  boolean keeps() {
    return false;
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
    collector().weighsPerSample(options.intervalBytes());
    channel.open(ProbeCalls.HOOKED, options.intervalBytes());
    switch (allocator.start(channel, keeps())) {
      case ProbeCalls.STARTED -> {}
      case ProbeCalls.UNSUPPORTED ->
          throw new IllegalStateException(
              "This JVM cannot give the event "
                  + options.event()
                  + "; it needs HotSpot with JVMTI, as in the usual server builds of OpenJDK");
      case ProbeCalls.TAKEN ->
          throw new IllegalStateException(
              "The JVM's allocation sampler serves one agent at a time, and another has it. Turn"
                  + " off the other profiler's allocation sampling, or restart the JVM without it");
      default ->
          throw new BusyException(
              "Another copy of Stackweave in this process is capturing "
                  + options.event()
                  + "; wait for it to end");
    }
  }

  @Override
  public void resume(Collector into) {
    into.weighsPerSample(options.intervalBytes());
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
      add(thread, stack, record, into);
    }
  }

  @Override
  void conclude(Collector ended) {
    if (probe.takeThinned(channel().number()) != 0) {
      ended.note(
          "Samples came faster than they could be read, so for a while fewer were taken, and each"
              + " stands for more bytes. Totals are still right on average. A longer interval or a"
              + " larger ring-size avoids that.");
    }
  }

  @Override
  public void stop() {
    // While the hooks are still in.
    allocator.conclude(collector());
    super.stop();
  }

  final void add(KnownThread thread, Place[] stack, SampleRecord record, Collector into) {
    unwinder.collect(named(thread), kept.only(stack), record, ThreadState.RUNNABLE, into);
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
