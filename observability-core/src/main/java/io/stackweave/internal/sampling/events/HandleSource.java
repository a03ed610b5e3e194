package io.stackweave.internal.sampling.events;

import io.stackweave.CaptureOptions;
import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.aggregate.Counters;
import io.stackweave.internal.definitions.properties.Growth;
import io.stackweave.internal.output.text.Wording;
import io.stackweave.internal.sampling.Channel;
import io.stackweave.internal.sampling.EventSource;
import io.stackweave.internal.sampling.Sampler;
import io.stackweave.internal.sampling.Unwinder;
import io.stackweave.internal.sampling.memory.HandleAllocator;
import io.stackweave.internal.sampling.memory.Survivors.Kept;
import java.util.OptionalLong;

/** Threads or descriptors that were made during the capture, and are still there at its end. */
final class HandleSource extends LiveSource {
  /** Stackweave's own come and go too, and the kernel's count is not taken at one instant. */
  private static final long LEAST_SHORTFALL = 8;

  private static final double LEAST_SHORTFALL_SHARE = 0.05;

  private final HandleAllocator handles;
  private OptionalLong before = OptionalLong.empty();
  private OptionalLong beforeSweep = OptionalLong.empty();

  private HandleSource(
      CaptureOptions options, Sampler sampler, Unwinder unwinder, HandleAllocator handles) {
    super(options, sampler, unwinder, handles);
    this.handles = handles;
  }

  static EventSource ofThreads(CaptureOptions options, Sampler sampler, Unwinder unwinder) {
    HandleAllocator hooks = HandleAllocator.ofThreads(sampler.probe(), sampler.process().files());
    return new HandleSource(options, sampler, unwinder, hooks);
  }

  static EventSource ofDescriptors(CaptureOptions options, Sampler sampler, Unwinder unwinder) {
    HandleAllocator hooks =
        HandleAllocator.ofDescriptors(sampler.probe(), sampler.process().files());
    return new HandleSource(options, sampler, unwinder, hooks);
  }

  @Override
  long interval() {
    return 1;
  }

  @Override
  void open(Channel channel) {
    super.open(channel);
    before = handles.count();
  }

  @Override
  void beforeMuting() {
    beforeSweep = handles.count();
  }

  /** The lesser of two counts around the last sweep has only what that sweep could have seen. */
  @Override
  void conclude(Collector ended) {
    super.conclude(ended);
    OptionalLong after = handles.count();
    if (before.isEmpty() || beforeSweep.isEmpty() || after.isEmpty()) {
      return;
    }
    Growth growth =
        new Growth(before.getAsLong(), Math.min(beforeSweep.getAsLong(), after.getAsLong()));
    growth.toProperties().forEach(ended::describeCapture);
    long seen = survivors().left().stream().mapToLong(Kept::liveBytes).sum() + ended.lost();
    long missing = growth.net() - seen;
    if (options.threads().isBlank()
        && missing >= Math.max((double) LEAST_SHORTFALL, LEAST_SHORTFALL_SHARE * growth.net())) {
      ended.lose(missing, Counters.Loss.UNSAMPLED);
      note(
          "No stack is known for "
              + Wording.amount(options.event(), missing)
              + " that the process gained. A library that makes its own system calls, or calls by"
              + " an address that it took before the capture, passes no hook.");
    }
  }
}
