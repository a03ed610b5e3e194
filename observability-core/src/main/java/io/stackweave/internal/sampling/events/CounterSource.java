package io.stackweave.internal.sampling.events;

import io.stackweave.CaptureOptions;
import io.stackweave.Event;
import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.aggregate.Counters;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.probe.ProbeCalls;
import io.stackweave.internal.sampling.Channel;
import io.stackweave.internal.sampling.KnownThread;
import io.stackweave.internal.sampling.Sampler;
import io.stackweave.internal.sampling.Unwinder;
import io.stackweave.internal.sampling.kernel.CountedStacks;
import io.stackweave.internal.sampling.kernel.CounterPlan;
import io.stackweave.internal.sampling.kernel.ThreadCounters;
import io.stackweave.internal.target.SampleRecord;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A stack each time that one of the kernel's counters runs over. In a CPU profile with kernel
 * frames, a thread that has no counter keeps its timer.
 */
final class CounterSource extends ChannelSource {
  /** A new thread's events are missed until it is seen, unless a timer covers it. */
  private static final long LOOK_PERIOD = TimeUnit.MILLISECONDS.toNanos(20);

  private static final long LOOK_PERIOD_WITH_TIMERS = TimeUnit.MILLISECONDS.toNanos(100);

  private final Sampler sampler;
  private final boolean ofCpu;
  private final long weight;
  private final ProcessCpu processCpu;
  private @Nullable CounterPlan plan;
  private @Nullable ThreadCounters counters;
  private @Nullable CountedStacks stacks;
  private long nextLook;
  private long ofProcess;

  CounterSource(CaptureOptions options, Sampler sampler, Unwinder unwinder) {
    super(options, sampler, unwinder);
    this.sampler = sampler;
    ofCpu = options.event() == Event.CPU;
    weight = ofCpu ? 1 : options.intervalEvents();
    processCpu = new ProcessCpu(options, probe);
  }

  @Override
  public InterruptGenerator generator() {
    return InterruptGenerator.of(options);
  }

  @Override
  public void prepare() {
    CounterPlan allowed = CounterPlan.of(options, sampler.process());
    plan = allowed;
    super.prepare();
    counters = new ThreadCounters(allowed, sampler, channel());
    boolean skids = options.event() != Event.PAGE_FAULTS && !allowed.traps();
    stacks =
        new CountedStacks(
            allowed, unwinder, sampler.process().facts().architecture().registers(), weight, skids);
  }

  @Override
  void open(Channel channel) {
    collector().weighsPerSample(weight);
    if (!Objects.requireNonNull(plan).request().countsKernel()) {
      note(
          "What happened inside system calls is left out. To count it, run the command as root, or"
              + " set kernel.perf_event_paranoid to 1.");
    }
    processCpu.start();
    channel.open(ofCpu ? ProbeCalls.CPU : ProbeCalls.HOOKED, generator().interval());
    ofProcess = -countedByProcess();
    counters().follow();
    nextLook = System.nanoTime();
  }

  @Override
  public void accept(KnownThread thread, SampleRecord record) {
    super.accept(thread, record);
    ThreadCounters.Counter counter = counters().of(thread.serial);
    if (counter != null && (thread.refusedBy & channel().bit()) != 0) {
      CountedStacks.drop(counter, record);
    }
  }

  @Override
  void collect(KnownThread thread, SampleRecord record, Collector into) {
    ThreadCounters.Counter counter = counters().of(thread.serial);
    if (!CountedStacks.isCounted(record)) {
      super.collect(thread, record, into);
    } else if (counter != null) {
      Objects.requireNonNull(stacks).collect(named(thread), counter, record, into);
    }
  }

  @Override
  public long tick() {
    long wait = super.tick();
    if (System.nanoTime() - nextLook >= 0) {
      counters().follow();
      nextLook = System.nanoTime() + (ofCpu ? LOOK_PERIOD_WITH_TIMERS : LOOK_PERIOD);
    }
    return Math.max(0, Math.min(wait, nextLook - System.nanoTime()));
  }

  @Override
  public void stop() {
    if (ofCpu) {
      processCpu.countInto(collector());
    }
    ofProcess += countedByProcess();
    super.stop();
  }

  @Override
  void conclude(Collector ended) {
    ended.lose(weight * counters().closeAll(ended.endNanos()), Counters.Loss.UNSAMPLED);
    // Threads that had no counter yet, and what each had left after its last sample.
    long uncovered = ofProcess - ended.count() - ended.lost();
    if (uncovered > 0 && options.threads().isBlank()) {
      ended.lose(uncovered, Counters.Loss.UNSAMPLED);
    }
  }

  @Override
  public void salvage() {
    closeCounters();
  }

  @Override
  public void abandon() {
    closeCounters();
    super.abandon();
  }

  private void closeCounters() {
    if (counters != null) {
      counters.closeAll(System.nanoTime());
    }
  }

  /** 0 for an event of which the kernel keeps no total. */
  private long countedByProcess() {
    return switch (options.event()) {
      case PAGE_FAULTS -> probe.processUsage().pageFaults();
      case CONTEXT_SWITCHES -> probe.processUsage().contextSwitches();
      default -> 0;
    };
  }

  private ThreadCounters counters() {
    return Objects.requireNonNull(counters);
  }
}
