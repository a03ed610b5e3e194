package io.stackweave.internal.sampling.events;

import io.stackweave.CaptureOptions;
import io.stackweave.Event;
import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.aggregate.ThreadFilter;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.probe.ProbeCalls;
import io.stackweave.internal.queues.QueueSampler;
import io.stackweave.internal.sampling.Channel;
import io.stackweave.internal.sampling.KnownThread;
import io.stackweave.internal.sampling.Sampler;
import io.stackweave.internal.sampling.Unwinder;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.virtual.UnmountedSampler;
import io.stackweave.internal.walker.stack.Walk;
import org.jspecify.annotations.Nullable;

/**
 * A stack for each interval of real time, from every thread. The probe's pacer takes them, except
 * those of the virtual threads that are on no carrier, and of queued tasks.
 */
final class WallSource extends ChannelSource {
  private final UnmountedSampler unmounted;
  private final QueueSampler queues;
  private final @Nullable KernelWall kernel;

  WallSource(CaptureOptions options, Sampler sampler, Unwinder unwinder) {
    super(options, sampler, unwinder);
    kernel =
        options.kernel() ? new KernelWall(sampler.process(), options.interval().toNanos()) : null;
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
    if (kernel != null) {
      KernelWall.requireRight();
    }
    super.prepare();
    unmounted.prepare();
    queues.prepare();
  }

  @Override
  void open(Channel channel) {
    channel.open(ProbeCalls.WALL, options.interval().toNanos());
    if (kernel != null) {
      kernel.start();
    }
    unmounted.start(System.nanoTime());
    queues.start(System.nanoTime());
  }

  @Override
  void collect(KnownThread thread, SampleRecord record, Collector into) {
    if (kernel == null) {
      super.collect(thread, record, into);
    } else {
      Walk walk = kernel.extend(unwinder.walk(record), record);
      unwinder.collect(named(thread), walk, record, unwinder.state(record), into);
    }
  }

  @Override
  public long tick() {
    long wait = kernel == null ? super.tick() : Math.min(super.tick(), kernel.tick(channel()));
    return Math.min(wait, Math.min(unmounted.tick(collector()), queues.tick(collector())));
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
