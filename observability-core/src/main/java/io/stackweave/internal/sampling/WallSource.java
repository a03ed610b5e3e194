package io.stackweave.internal.sampling;

import io.stackweave.CaptureOptions;
import io.stackweave.Event;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.probe.ProbeCalls;

/** A stack for each interval of real time, from every thread. The probe's pacer takes them. */
final class WallSource extends ChannelSource {
  WallSource(CaptureOptions options, Sampler sampler, Unwinder unwinder) {
    super(options, sampler, unwinder);
  }

  @Override
  public InterruptGenerator generator() {
    return new InterruptGenerator(Event.WALL, options.interval().toNanos());
  }

  @Override
  void open(Channel channel) {
    channel.open(ProbeCalls.WALL, options.interval().toNanos());
  }
}
