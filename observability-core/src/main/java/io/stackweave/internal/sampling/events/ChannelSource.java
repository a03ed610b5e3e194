package io.stackweave.internal.sampling.events;

import io.stackweave.CaptureOptions;
import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.aggregate.Counters;
import io.stackweave.internal.aggregate.SampledThread;
import io.stackweave.internal.aggregate.ThreadFilter;
import io.stackweave.internal.probe.ProbeCalls;
import io.stackweave.internal.probe.RequestLog;
import io.stackweave.internal.sampling.Channel;
import io.stackweave.internal.sampling.EventSource;
import io.stackweave.internal.sampling.KnownThread;
import io.stackweave.internal.sampling.NamedThread;
import io.stackweave.internal.sampling.Receiver;
import io.stackweave.internal.sampling.Sampler;
import io.stackweave.internal.sampling.Unwinder;
import io.stackweave.internal.target.SampleRecord;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A source whose samples the probe writes to one channel, for the threads that the options pick. A
 * subclass opens the channel, and may change what a record adds.
 */
abstract class ChannelSource implements EventSource, Receiver {
  /** Of threads that have been renamed, in one capture. Each name takes a location. */
  private static final int MAX_NAMES = 2_000;

  private static final String OTHER_NAMES = "(renamed threads)";

  final CaptureOptions options;
  final Unwinder unwinder;
  final ProbeCalls probe;

  private final Sampler sampler;
  private final ThreadFilter filter;
  private final RequestReader requests;
  private @Nullable Channel channel;
  private @Nullable Collector collector;
  private @Nullable ThreadPicker picker;
  private final Set<SampledThread> renamed = new HashSet<>();

  ChannelSource(CaptureOptions options, Sampler sampler, Unwinder unwinder) {
    this.options = options;
    this.sampler = sampler;
    this.unwinder = unwinder;
    probe = sampler.probe();
    filter = new ThreadFilter(options.threads());
    requests =
        new RequestReader(new RequestLog.Reader(sampler.process().memory(), probe.spanTable()));
  }

  /** Makes the probe write samples. */
  abstract void open(Channel channel);

  /** Adds a record of a thread that the options pick. */
  void collect(KnownThread thread, SampleRecord record, Collector into) {
    unwinder.collect(named(thread), record, into);
  }

  /** The thread under the name that it had at its last sample. */
  final SampledThread named(KnownThread thread) {
    SampledThread sampled = thread.asSampled();
    if (thread.renames() == 0
        || renamed.contains(sampled)
        || (renamed.size() < MAX_NAMES && renamed.add(sampled))) {
      return sampled;
    }
    note(
        "Threads took over "
            + MAX_NAMES
            + " names. Samples under later ones are shown as "
            + OTHER_NAMES
            + ".");
    return new NamedThread(thread, OTHER_NAMES);
  }

  /** The last word on a capture or a period, once all its records have been delivered. */
  void conclude(Collector ended) {}

  final Channel channel() {
    return Objects.requireNonNull(channel);
  }

  final Collector collector() {
    return Objects.requireNonNull(collector);
  }

  @Override
  public void prepare() {
    channel = sampler.allot(this);
    if (filter.takesAll()) {
      // For the names of threads that end before the capture does.
      sampler.listThreads();
    } else {
      picker = new ThreadPicker(filter, sampler, channel);
      picker.listAll();
    }
  }

  @Override
  public final void start(Collector into) {
    collectInto(into);
    open(channel());
  }

  @Override
  public void accept(KnownThread thread, SampleRecord record) {
    int bit = channel().bit();
    if (record.type() == SampleRecord.REPEAT) {
      // It shares the fate of the stack that it adds to, whatever the thread is called by now.
      if ((thread.refusedBy & bit) == 0) {
        collector().repeat(thread, record.weight());
      }
    } else if (takes(thread) || takesMounted(record)) {
      thread.refusedBy &= ~bit;
      collect(thread, record, collector());
    } else {
      thread.refusedBy |= bit;
      onNamed(thread);
    }
  }

  final boolean takes(KnownThread thread) {
    return thread.isTakenBy(filter);
  }

  @Override
  public void onNamed(KnownThread thread) {
    if (picker != null) {
      picker.pick(thread);
    }
  }

  @Override
  public void note(String note) {
    if (collector != null) {
      collector.note(note);
    }
  }

  @Override
  public long tick() {
    requests.tick(collector());
    if (picker == null) {
      return Long.MAX_VALUE;
    }
    picker.follow();
    return ThreadPicker.NAME_PERIOD;
  }

  @Override
  public void flush() {
    settle(channel().flush());
  }

  @Override
  public void resume(Collector into) {
    collectInto(into);
  }

  @Override
  public void stop() {
    settle(channel().close());
  }

  @Override
  public void abandon() {
    if (channel != null) {
      channel.discard();
    }
  }

  private void collectInto(Collector into) {
    collector = into;
    renamed.clear();
    requests.begin(into);
    into.virtualRows().take(filter);
  }

  private boolean takesMounted(SampleRecord record) {
    return record.type() == SampleRecord.STACK
        && collector().virtualRows().takes(record.virtualThreadName());
  }

  private void settle(long end) {
    Collector ended = collector();
    ended.stoppedAt(end);
    ended.lose(channel().takeLost(), Counters.Loss.UNSAMPLED);
    conclude(ended);
    requests.settle(ended);
    if (filter.takesAll()) {
      // For the names that threads have by now.
      sampler.listThreads();
    } else if (!ended.hasThreads()) {
      note("No thread whose name matches \"" + options.threads() + "\" was sampled.");
    }
  }
}
