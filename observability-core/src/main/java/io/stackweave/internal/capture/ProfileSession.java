package io.stackweave.internal.capture;

import io.stackweave.CaptureOptions;
import io.stackweave.Event;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.probe.ProbeCalls;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.walker.Place;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** Samples CPU or wall time: once for a duration, or in periods without end. */
final class ProfileSession implements Session {
  /** How often a filter is tried again, for threads that have been renamed. */
  private static final long RENAME_PERIOD = TimeUnit.SECONDS.toNanos(1);

  private final Sampler sampler;
  private final Channel channel;
  private final long id;
  private final CaptureOptions options;
  private final ThreadFilter filter;
  private final Outlet outlet;
  private final boolean repeats;
  private volatile Collector collector;
  private long cpuAtStart;
  private long namedAt;

  /** Where its results go. */
  interface Outlet {
    /** The result holds about so many bytes until it has been named. */
    void deliver(Function<Place.NativeNames, Recording> unnamed, long bytes);

    default void fail(Throwable cause) {}
  }

  /** The id 0 makes it start over after each duration. */
  ProfileSession(Sampler sampler, Channel channel, long id, CaptureOptions options, Outlet outlet) {
    this.sampler = sampler;
    this.channel = channel;
    this.id = id;
    this.options = options;
    this.outlet = outlet;
    repeats = id == 0;
    filter = new ThreadFilter(options.threads());
    sampler.activate();
    selectThreads();
    cpuAtStart = ProbeCalls.processCpuTime();
    collector = newCollector(System.nanoTime());
    sampler.open(
        channel,
        this,
        options.event() == Event.CPU ? ProbeCalls.CPU : ProbeCalls.WALL,
        options.interval().toNanos());
  }

  long id() {
    return id;
  }

  CaptureOptions options() {
    return options;
  }

  /** Any thread may ask it for its counts. */
  Collector collector() {
    return collector;
  }

  @Override
  public void accept(KnownThread thread, SampleRecord record) {
    int bit = 1 << channel.index();
    if (record.type() == SampleRecord.REPEAT) {
      // It shares the fate of the stack that it adds to, whatever the thread is called by now.
      if ((thread.refusedBy & bit) == 0) {
        collector.repeat(thread, record.weight());
      }
    } else if (filter.takes(thread)) {
      thread.refusedBy &= ~bit;
      sampler.walkers.collect(thread, record, sampler.walkers.state(record), collector);
    } else {
      thread.refusedBy |= bit;
      onNamed(thread);
    }
  }

  @Override
  public void onNamed(KnownThread thread) {
    if (!filter.takesAll()) {
      ProbeCalls.threadSelect(
          thread.slot, thread.serial, sampler.number(channel), filter.takes(thread) ? 1 : 0);
    }
  }

  @Override
  public long tick(long now) {
    if (now - due() >= 0) {
      if (repeats) {
        endPeriod();
      } else {
        end();
      }
    } else if (!filter.takesAll() && now - namedAt > RENAME_PERIOD) {
      selectThreads();
    }
    return due();
  }

  @Override
  public void note(String note) {
    collector.note(note);
  }

  /** Hands over what it has, and goes on. */
  void endPeriod() {
    long cpu = ProbeCalls.processCpuTime();
    long end = sampler.flush(channel);
    deliver(end, cpu);
    cpuAtStart = cpu;
    collector = newCollector(end);
  }

  @Override
  public void end() {
    try {
      long cpu = ProbeCalls.processCpuTime();
      deliver(sampler.close(channel), cpu);
    } catch (RuntimeException | Error e) {
      fail(e);
      throw e;
    }
  }

  @Override
  public void fail(Throwable cause) {
    outlet.fail(cause);
  }

  private long due() {
    return collector.startNanos() + options.duration().toNanos();
  }

  private Collector newCollector(long start) {
    return new Collector(sampler.config.memoryBytes() / 2, sampler.counters, start);
  }

  private void selectThreads() {
    namedAt = System.nanoTime();
    sampler.catalog.refresh().forEach(listed -> onNamed(listed.thread()));
  }

  private void deliver(long end, long cpuAtEnd) {
    long processCpu = options.event() == Event.CPU ? cpuAtEnd - cpuAtStart : -1;
    collector.stoppedAt(end);
    collector.lose(ProbeCalls.channelTakeLost(sampler.number(channel)), Counters.Loss.UNSAMPLED);
    long failedTimers = ProbeCalls.channelFailedTimers(sampler.number(channel));
    if (failedTimers > 0) {
      note(
          failedTimers
              + " threads got no CPU timer, and have no samples. Raise the limit on pending signals"
              + " (ulimit -i).");
    }
    if (!filter.takesAll() && collector.threads().isEmpty()) {
      note("No thread whose name matches \"" + options.threads() + "\" was sampled.");
    }
    if (filter.takesAll()) {
      sampler.catalog.refresh();
    }
    List<Location> locations =
        collector.threads().stream().map(thread -> thread.toLocation(-1)).toList();
    outlet.deliver(
        collector.finish(
            id,
            new InterruptGenerator(options.event(), options.interval().toNanos()),
            options.reason(),
            processCpu,
            locations),
        collector.bytes());
  }
}
