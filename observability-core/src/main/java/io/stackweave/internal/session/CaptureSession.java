package io.stackweave.internal.session;

import io.stackweave.Event;
import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.background.Clock;
import io.stackweave.internal.sampling.EventSource;
import io.stackweave.internal.sampling.Sampler;
import io.stackweave.internal.store.Finisher;
import io.stackweave.internal.store.RunningCapture;
import io.stackweave.internal.vitals.VitalsLog;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One capture: it samples until its time is up or its source is complete, and has one result. */
final class CaptureSession implements Session {
  private final RunningCapture capture;
  private final Sampler sampler;
  private final EventSource source;
  private final CollectorFactory collectors;
  private final Finisher finisher;
  private final Clock clock;
  private @Nullable Collector collector;
  private @Nullable VitalsLog vitals;
  private long startedAt;
  private long startNanos;

  CaptureSession(
      RunningCapture capture,
      Sampler sampler,
      EventSource source,
      CollectorFactory collectors,
      Finisher finisher,
      Clock clock) {
    this.capture = capture;
    this.sampler = sampler;
    this.source = source;
    this.collectors = collectors;
    this.finisher = finisher;
    this.clock = clock;
  }

  RunningCapture capture() {
    return capture;
  }

  @Override
  public void start() {
    source.prepare();
    boolean isDump = capture.options().event() == Event.SNAPSHOT;
    vitals = collectors.vitals().open(isDump ? VitalsLog.Use.DUMP : VitalsLog.Use.PROFILE);
    startedAt = clock.now();
    startNanos = System.nanoTime();
    collector = collectors.startingAt(startNanos);
    if (!capture.options().threads().isBlank()) {
      collector.noteThreads(capture.options().threads());
    }
    capture.showProgressOf(collector);
    source.start(collector);
  }

  @Override
  public long tick() {
    long wait = source.tick();
    long left =
        capture.options().event() == Event.SNAPSHOT
            ? Long.MAX_VALUE
            : capture.options().duration().toNanos() - (clock.now() - startedAt);
    return left <= 0 || source.complete() ? OVER : Math.min(left, wait);
  }

  @Override
  public void end() {
    source.stop();
    finish();
  }

  private void finish() {
    collectors.vitals().close(Objects.requireNonNull(vitals));
    finisher.finish(
        capture,
        collectors.finish(
            Objects.requireNonNull(collector),
            vitals,
            capture.id(),
            source.generator(),
            capture.options().reason()));
  }

  @Override
  public void fail(Throwable cause) {
    if (collector != null
        && capture.options().event() != Event.SNAPSHOT
        && sampler.probe().link().isLost()) {
      source.salvage();
      collector.stoppedAt(Math.max(startNanos, sampler.drainedUpTo()));
      collector.note(Engines.CUT_SHORT);
      finish();
      return;
    }
    collectors.vitals().drop(vitals);
    try {
      source.abandon();
    } finally {
      finisher.fail(capture, cause);
    }
  }
}
