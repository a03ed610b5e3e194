package io.stackweave.internal.session;

import io.stackweave.CaptureOptions;
import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.background.Clock;
import io.stackweave.internal.sampling.EventSource;
import io.stackweave.internal.store.Finisher;
import io.stackweave.internal.vitals.VitalsLog;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Samples one event without end, and hands over what it has after each period. */
final class PeriodSession implements Session {
  private final CaptureOptions options;
  private final EventSource source;
  private final CollectorFactory collectors;
  private final Finisher finisher;
  private final Clock clock;
  private @Nullable Collector collector;
  private @Nullable VitalsLog vitals;
  private long startedAt;

  PeriodSession(
      CaptureOptions options,
      EventSource source,
      CollectorFactory collectors,
      Finisher finisher,
      Clock clock) {
    this.options = options;
    this.source = source;
    this.collectors = collectors;
    this.finisher = finisher;
    this.clock = clock;
  }

  @Override
  public void start() {
    source.prepare();
    vitals = collectors.vitals().open(VitalsLog.Use.PERIOD);
    startedAt = clock.now();
    collector = startingAt(System.nanoTime());
    source.start(collector);
  }

  @Override
  public long tick() {
    if (left() <= 0) {
      endPeriod();
    }
    return Math.max(0, Math.min(left(), source.tick()));
  }

  /** Hands over what it has, and goes on. */
  void endPeriod() {
    startedAt = clock.now();
    source.flush();
    VitalsLog ended = Objects.requireNonNull(vitals);
    vitals = collectors.vitals().next(ended);
    collector = startingAt(deliver(ended));
    source.resume(collector);
  }

  @Override
  public void end() {
    source.stop();
    collectors.vitals().close(Objects.requireNonNull(vitals));
    deliver(vitals);
  }

  @Override
  public void fail(Throwable cause) {
    collectors.vitals().drop(vitals);
    source.abandon();
  }

  private Collector startingAt(long nanos) {
    Collector period = collectors.startingAt(nanos);
    period.virtualRows().shareAll();
    return period;
  }

  private long left() {
    return options.duration().toNanos() - (clock.now() - startedAt);
  }

  /** Returns when the period ended. */
  private long deliver(VitalsLog log) {
    Collector ended = Objects.requireNonNull(collector);
    finisher.finishPeriod(collectors.finish(ended, log, 0, source.generator(), options.reason()));
    return ended.endNanos();
  }
}
