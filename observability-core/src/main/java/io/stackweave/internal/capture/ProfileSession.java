package io.stackweave.internal.capture;

import io.stackweave.CaptureOptions;
import io.stackweave.Event;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.probe.ProbeCalls;
import io.stackweave.internal.probe.SampleRecord;
import io.stackweave.internal.walker.Place;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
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
  private final Consumer<Function<Place.NativeNames, Recording>> results;
  private final boolean repeats;
  private volatile Collector collector;
  private long cpuAtStart;
  private long namedAt;

  /** The id 0 makes it start over after each duration. */
  ProfileSession(
      Sampler sampler,
      Channel channel,
      long id,
      CaptureOptions options,
      Consumer<Function<Place.NativeNames, Recording>> results) {
    this.sampler = sampler;
    this.channel = channel;
    this.id = id;
    this.options = options;
    this.results = results;
    repeats = id == 0;
    filter = new ThreadFilter(options.threads());
    sampler.activate();
    selectThreads();
    collector = newCollector();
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
    if (!filter.takes(thread)) {
      onNamed(thread);
    } else if (record.type() == SampleRecord.REPEAT) {
      collector.repeat(thread, record.weight());
    } else {
      sampler.walkers.collect(thread, record, sampler.walkers.state(record), collector);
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
    sampler.drain();
    ProbeCalls.channelFlush(sampler.number(channel));
    sampler.drain();
    deliver();
    collector = newCollector();
  }

  @Override
  public void end() {
    sampler.close(channel);
    deliver();
  }

  private long due() {
    return collector.startNanos() + options.duration().toNanos();
  }

  private Collector newCollector() {
    cpuAtStart = ProbeCalls.processCpuTime();
    return new Collector(
        sampler.config.memoryBytes() / 2, false, sampler.counters, System.nanoTime());
  }

  private void selectThreads() {
    namedAt = System.nanoTime();
    sampler.catalog.refresh().forEach(listed -> onNamed(listed.thread()));
  }

  private void deliver() {
    long processCpu = options.event() == Event.CPU ? ProbeCalls.processCpuTime() - cpuAtStart : -1;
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
    results.accept(
        collector.finish(
            id,
            new InterruptGenerator(options.event(), options.interval().toNanos()),
            options.reason(),
            processCpu,
            locations));
  }
}
