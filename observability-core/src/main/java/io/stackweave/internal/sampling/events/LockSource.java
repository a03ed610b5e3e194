package io.stackweave.internal.sampling.events;

import io.stackweave.CaptureOptions;
import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.probe.ProbeCalls;
import io.stackweave.internal.sampling.Channel;
import io.stackweave.internal.sampling.KnownThread;
import io.stackweave.internal.sampling.Sampler;
import io.stackweave.internal.sampling.Unwinder;
import io.stackweave.internal.sampling.lock.LockPolls;
import io.stackweave.internal.sampling.lock.LockSampling;
import io.stackweave.internal.sampling.lock.PolledThread;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.walker.stack.Walk;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Time waited for locks, which {@link LockPolls} finds out about once in each interval. */
final class LockSource extends ChannelSource {
  private final LockPolls polls;

  LockSource(CaptureOptions options, Sampler sampler, Unwinder unwinder) {
    super(options, sampler, unwinder);
    polls =
        new LockPolls(options, new Sampling(sampler), unwinder.waits(), unwinder.unmountedStacks());
  }

  @Override
  public InterruptGenerator generator() {
    return InterruptGenerator.of(options);
  }

  @Override
  public void prepare() {
    super.prepare();
    polls.prepare();
  }

  @Override
  void open(Channel channel) {
    collector().weighsPerSample(options.interval().toNanos());
    channel.open(ProbeCalls.SNAPSHOT, 0);
    polls.start();
  }

  @Override
  public void resume(Collector into) {
    into.weighsPerSample(options.interval().toNanos());
    super.resume(into);
  }

  @Override
  public long tick() {
    super.tick();
    return polls.tick();
  }

  /** The thread filter picks waiters, and their holders may be any threads. */
  @Override
  public void accept(KnownThread thread, SampleRecord record) {
    polls.accept(thread, record);
  }

  /** The polls find new threads and names themselves, and no thread is left out of the channel. */
  @Override
  public void onNamed(KnownThread thread) {}

  @Override
  public void flush() {
    polls.pollAll();
    super.flush();
  }

  @Override
  public void stop() {
    // The last poll charges the time up to its start, and may take long among a crowd.
    long end = polls.pollAll();
    super.stop();
    collector().stoppedAt(end);
  }

  @Override
  void conclude(Collector ended) {
    polls.conclude();
  }

  private final class Sampling implements LockSampling {
    private final Sampler sampler;

    Sampling(Sampler sampler) {
      this.sampler = sampler;
    }

    @Override
    public ProbeCalls probe() {
      return sampler.probe();
    }

    @Override
    public int channel() {
      return LockSource.this.channel().number();
    }

    @Override
    public @Nullable HotSpot vm() {
      return unwinder.vm();
    }

    @Override
    public Collector collector() {
      return LockSource.this.collector();
    }

    @Override
    public List<Listed> listThreads() {
      return sampler.listThreads().stream().map(it -> new Listed(it.thread(), it.java())).toList();
    }

    @Override
    public void drainAll() {
      sampler.drainAll();
    }

    @Override
    public Walk walk(SampleRecord record) {
      return unwinder.walk(record);
    }

    @Override
    public void collect(PolledThread thread, Walk walk, SampleRecord record, ThreadState state) {
      unwinder.collect(thread, walk, record, state, collector());
    }
  }
}
