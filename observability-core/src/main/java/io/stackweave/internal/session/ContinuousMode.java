package io.stackweave.internal.session;

import io.stackweave.CaptureOptions;
import io.stackweave.Event;
import io.stackweave.internal.store.CaptureStore;
import io.stackweave.internal.store.Finisher;
import io.stackweave.internal.store.RunningCapture;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Continuous mode: a session in periods for each event that the settings ask for. */
final class ContinuousMode {
  private final List<CaptureOptions> wanted;
  private final WalkerThread walker;
  private final Sessions sessions;
  private final SessionFactory factory;
  private final CaptureStore store;
  private final Finisher finisher;

  /** The walker's thread changes it. */
  private final Map<Event, PeriodSession> running = new ConcurrentHashMap<>();

  ContinuousMode(
      List<CaptureOptions> wanted,
      WalkerThread walker,
      Sessions sessions,
      SessionFactory factory,
      CaptureStore store) {
    this.wanted = wanted;
    this.walker = walker;
    this.sessions = sessions;
    this.factory = factory;
    this.store = store;
    finisher = factory.finisher();
  }

  boolean on() {
    for (PeriodSession session : running.values()) {
      if (!session.over()) {
        return true;
      }
    }
    return false;
  }

  boolean takes(Event event) {
    return sessionOf(event) != null;
  }

  void start() {
    if (wanted.isEmpty()) {
      throw new IllegalStateException(
          "Both continuous.cpu-interval and continuous.wall-interval are off; set one");
    }
    walker.run(
        () -> {
          for (CaptureOptions options : wanted) {
            if (sessionOf(options.event()) == null) {
              PeriodSession session = factory.inPeriods(options);
              sessions.start(session);
              running.put(options.event(), session);
            }
          }
        });
  }

  void stop() {
    walker.run(
        () -> {
          for (PeriodSession session : sessions.ofType(PeriodSession.class)) {
            sessions.end(session);
          }
          running.clear();
          finisher.forgetHistory();
        });
  }

  /** Starts a capture of the last samples. */
  RunningCapture recent(Event event, Duration window, String reason) {
    if (event == Event.SNAPSHOT) {
      throw new IllegalArgumentException("Continuous mode takes no snapshots; allowed: cpu, wall");
    }
    CaptureOptions options = CaptureOptions.of(event).withDuration(window).withReason(reason);
    return walker.call(
        () -> {
          PeriodSession session = sessionOf(event);
          if (session == null) {
            throw new IllegalStateException(
                on()
                    ? "Continuous mode takes no "
                        + event
                        + " samples; set continuous."
                        + event
                        + "-interval"
                    : "Continuous mode is off; start it, or set continuous.enabled=true");
          }
          session.endPeriod();
          RunningCapture capture = store.begin(options);
          finisher.finishFromHistory(capture);
          return capture;
        });
  }

  private @Nullable PeriodSession sessionOf(Event event) {
    PeriodSession session = running.get(event);
    return session == null || session.over() ? null : session;
  }
}
