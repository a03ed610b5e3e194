package io.stackweave.internal.session;

import io.stackweave.CaptureOptions;
import io.stackweave.Event;
import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.sampling.Sampler;
import io.stackweave.internal.sampling.StallWatch;
import io.stackweave.internal.sampling.Unwinder;
import io.stackweave.internal.store.CaptureStore;
import io.stackweave.internal.store.Finisher;
import io.stackweave.internal.store.RunningCapture;
import io.stackweave.internal.vitals.VitalsLog;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Watches for stalls, and turns each into a capture. */
final class StallSession implements Session, StallWatch.Stalls {
  private static final long LONGEST_BEAT = TimeUnit.MILLISECONDS.toNanos(100);

  private final StallWatch watch;
  private final Duration threshold;
  private final Path report;
  private final CollectorFactory collectors;
  private final CaptureStore store;
  private final Finisher finisher;

  StallSession(
      Sampler sampler,
      Unwinder unwinder,
      Duration threshold,
      Path report,
      CollectorFactory collectors,
      CaptureStore store,
      Finisher finisher) {
    this.threshold = threshold;
    this.report = report;
    this.collectors = collectors;
    this.store = store;
    this.finisher = finisher;
    watch = new StallWatch(sampler, unwinder, this);
  }

  @Override
  public void start() {
    watch.start(threshold, report);
  }

  @Override
  public long tick() {
    watch.beat();
    return Math.min(LONGEST_BEAT, threshold.toNanos() / 8);
  }

  @Override
  public Collector began(long nanos) {
    return collectors.startingAt(nanos);
  }

  @Override
  public void ended(Collector stall) {
    long millis = TimeUnit.NANOSECONDS.toMillis(stall.endNanos() - stall.startNanos());
    String reason = "stall: Java did not run for " + millis + " ms";
    RunningCapture capture =
        store.beginAlways(CaptureOptions.of(Event.SNAPSHOT).withReason(reason));
    VitalsLog log = collectors.vitals().open(VitalsLog.Use.DUMP);
    collectors.vitals().close(log);
    InterruptGenerator once = new InterruptGenerator(Event.SNAPSHOT, 0);
    finisher.finishStall(capture, collectors.finish(stall, log, capture.id(), once, reason));
  }

  @Override
  public void end() {
    watch.stop();
  }

  @Override
  public void fail(Throwable cause) {
    watch.abandon();
  }
}
