package io.stackweave.internal.sampling;

import io.stackweave.CaptureOptions;
import io.stackweave.internal.host.Clock;
import io.stackweave.internal.threads.WaitInspector;

/** The one list of event sources. */
public final class EventSources {
  private final Sampler sampler;
  private final Unwinder unwinder;
  private final WaitInspector inspector;
  private final Clock clock;

  public EventSources(Sampler sampler, Unwinder unwinder, WaitInspector inspector, Clock clock) {
    this.sampler = sampler;
    this.unwinder = unwinder;
    this.inspector = inspector;
    this.clock = clock;
  }

  public EventSource create(CaptureOptions options) {
    return switch (options.event()) {
      case SNAPSHOT -> new SnapshotSource(options, sampler, unwinder, inspector, clock);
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
