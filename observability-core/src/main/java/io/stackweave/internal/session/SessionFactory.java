package io.stackweave.internal.session;

import io.stackweave.CaptureOptions;
import io.stackweave.internal.background.Clock;
import io.stackweave.internal.sampling.Sampler;
import io.stackweave.internal.sampling.events.EventSources;
import io.stackweave.internal.store.Finisher;
import io.stackweave.internal.store.RunningCapture;

/** Gives a session its event source, and the place where its results go. */
record SessionFactory(
    Sampler sampler,
    EventSources sources,
    CollectorFactory collectors,
    Finisher finisher,
    Clock clock) {
  /** If the capture can have no source, it has failed when this throws. */
  CaptureSession once(RunningCapture capture) {
    try {
      return new CaptureSession(
          capture, sampler, sources.create(capture.options()), collectors, finisher, clock);
    } catch (RuntimeException | Error e) {
      finisher.fail(capture, e);
      throw e;
    }
  }

  PeriodSession inPeriods(CaptureOptions options) {
    return new PeriodSession(options, sources.create(options), collectors, finisher, clock);
  }
}
