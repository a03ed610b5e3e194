package io.stackweave.internal.sampling.events;

import io.stackweave.CaptureOptions;
import io.stackweave.Event;
import io.stackweave.internal.aggregate.ThreadFilter;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.probe.ProbeCalls;
import io.stackweave.internal.queues.QueueSampler;
import io.stackweave.internal.sampling.Channel;
import io.stackweave.internal.sampling.Sampler;
import io.stackweave.internal.sampling.Unwinder;
import io.stackweave.internal.virtual.UnmountedSampler;

/**
 * A stack for each interval of real time, from every thread. The probe's pacer takes them, except
 * those of the virtual threads that are on no carrier, and of queued tasks.
 */
final class WallSource extends ChannelSource {
  private final UnmountedSampler unmounted;
  private final QueueSampler queues;

  WallSource(CaptureOptions options, Sampler sampler, Unwinder unwinder) {
    super(options, sampler, unwinder);
    unmounted =
        new UnmountedSampler(
            sampler.process().threads(),
            unwinder.unmountedStacks(),
            new ThreadFilter(options.threads()),
            options.interval().toNanos());
    queues =
        new QueueSampler(
            unwinder.tables(), new ThreadFilter(options.threads()), options.interval().toNanos());
  }

  @Override
  public InterruptGenerator generator() {
    return new InterruptGenerator(Event.WALL, options.interval().toNanos());
  }

  @Override
  public void prepare() {
    super.prepare();
    unmounted.prepare();
    queues.prepare();
  }

  @Override
  void open(Channel channel) {
    channel.open(ProbeCalls.WALL, options.interval().toNanos());
    unmounted.start(System.nanoTime());
    queues.start(System.nanoTime());
  }

  @Override
  public long tick() {
    return Math.min(super.tick(), Math.min(unmounted.tick(collector()), queues.tick(collector())));
  }

  @Override
  public void flush() {
    unmounted.settle(collector());
    queues.settle(collector());
    super.flush();
  }

  @Override
  public void stop() {
    unmounted.settle(collector());
    queues.settle(collector());
    super.stop();
  }
}
