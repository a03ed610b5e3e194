package io.stackweave.internal.sampling.events;

import io.stackweave.CaptureOptions;
import io.stackweave.internal.background.Clock;
import io.stackweave.internal.sampling.EventSource;
import io.stackweave.internal.sampling.Sampler;
import io.stackweave.internal.sampling.Unwinder;
import io.stackweave.internal.sampling.snapshot.SnapshotSource;

/** The one list of event sources. */
public final class EventSources {
  private final Sampler sampler;
  private final Unwinder unwinder;
  private final Clock clock;

  public EventSources(Sampler sampler, Unwinder unwinder, Clock clock) {
    this.sampler = sampler;
    this.unwinder = unwinder;
    this.clock = clock;
  }

  public EventSource create(CaptureOptions options) {
    return switch (options.event()) {
      case SNAPSHOT -> new SnapshotSource(options, sampler, unwinder, clock);
      case CPU ->
          options.kernel()
              ? new CounterSource(options, sampler, unwinder)
              : new CpuSource(options, sampler, unwinder);
      case PAGE_FAULTS, CONTEXT_SWITCHES, CYCLES, INSTRUCTIONS, CACHE_MISSES, BRANCH_MISSES ->
          new CounterSource(options, sampler, unwinder);
      case RETAINED -> throw new IllegalArgumentException("retained is not sampled");
      case WALL -> new WallSource(options, sampler, unwinder);
      case ALLOC -> AllocationSource.ofHeap(options, sampler, unwinder);
      case LIVE -> LiveHeapSource.of(options, sampler, unwinder);
      case NATIVE_ALLOC -> AllocationSource.ofNative(options, sampler, unwinder);
      case NATIVE_LIVE -> LiveSource.of(options, sampler, unwinder);
      case THREAD_LIVE -> HandleSource.ofThreads(options, sampler, unwinder);
      case FD_LIVE -> HandleSource.ofDescriptors(options, sampler, unwinder);
      case LOCK -> new LockSource(options, sampler, unwinder);
    };
  }
}
