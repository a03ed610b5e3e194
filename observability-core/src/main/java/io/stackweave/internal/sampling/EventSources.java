package io.stackweave.internal.sampling;

import io.stackweave.CaptureOptions;
import io.stackweave.internal.host.Clock;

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
      case CPU -> new CpuSource(options, sampler, unwinder);
      case WALL -> new WallSource(options, sampler, unwinder);
      case ALLOC ->
          new AllocationSource(options, sampler, unwinder, new HeapAllocator(sampler.probe()));
      case LIVE -> new LiveHeapSource(options, sampler, unwinder);
      case NATIVE_ALLOC ->
          new AllocationSource(
              options, sampler, unwinder, new NativeAllocator(sampler.probe(), unwinder.vm()));
      case NATIVE_LIVE ->
          new LiveSource(
              options, sampler, unwinder, new NativeAllocator(sampler.probe(), unwinder.vm()));
      case LOCK -> new LockSource(options, sampler, unwinder);
    };
  }
}
