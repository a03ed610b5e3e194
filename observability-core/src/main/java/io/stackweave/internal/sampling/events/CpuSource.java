package io.stackweave.internal.sampling.events;

import io.stackweave.CaptureOptions;
import io.stackweave.Event;
import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.probe.ProbeCalls;
import io.stackweave.internal.sampling.Channel;
import io.stackweave.internal.sampling.Sampler;
import io.stackweave.internal.sampling.Unwinder;

/** A stack for each interval of CPU time, from a timer on each thread's own clock. */
final class CpuSource extends ChannelSource {
  private final ProcessCpu processCpu;

  CpuSource(CaptureOptions options, Sampler sampler, Unwinder unwinder) {
    super(options, sampler, unwinder);
    processCpu = new ProcessCpu(options, probe);
  }

  @Override
  public InterruptGenerator generator() {
    return new InterruptGenerator(Event.CPU, options.interval().toNanos());
  }

  @Override
  void open(Channel channel) {
    processCpu.start();
    channel.open(ProbeCalls.CPU, options.interval().toNanos());
  }

  @Override
  public void flush() {
    processCpu.countInto(collector());
    super.flush();
  }

  @Override
  public void stop() {
    processCpu.countInto(collector());
    super.stop();
  }

  @Override
  void conclude(Collector ended) {
    long failedTimers = probe.channelFailedTimers(channel().number());
    if (failedTimers > 0) {
      ended.note(
          failedTimers
              + " threads got no CPU timer, so their stacks have a gap. Raise the limit on pending"
              + " signals (ulimit -i).");
    }
  }
}
