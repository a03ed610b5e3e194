package io.stackweave.internal.session;

import io.stackweave.CaptureOptions;
import io.stackweave.Event;
import io.stackweave.internal.background.Daemons;
import io.stackweave.internal.background.Job;
import io.stackweave.internal.store.CaptureStore;
import io.stackweave.internal.store.Finisher;
import io.stackweave.internal.store.RunningCapture;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** Continuous mode: a session in periods for each event that the settings ask for. */
final class ContinuousMode {
  private final List<CaptureOptions> wanted;
  private final WalkerThread walker;
  private final Sessions sessions;
  private final SessionFactory factory;
  private final CaptureStore store;
  private final Finisher finisher;
  private final Job job;

  /** The walker's thread changes it. */
  private final Map<Event, StandingSession<PeriodSession>> running = new ConcurrentHashMap<>();

  ContinuousMode(
      List<CaptureOptions> wanted,
      WalkerThread walker,
      Sessions sessions,
      SessionFactory factory,
      CaptureStore store,
      Job job) {
    this.wanted = wanted;
    this.walker = walker;
    this.sessions = sessions;
    this.factory = factory;
    this.store = store;
    this.job = job;
    finisher = factory.finisher();
  }

  /** It stays on while it waits to be begun anew after a failure. */
  boolean on() {
    return !running.isEmpty();
  }

  boolean takes(Event event) {
    return running.containsKey(event);
  }

  /** For a caller who should hear of a failure: it throws that, and leaves continuous mode off. */
  void start() {
    requireEvents();
    walker.run(
        () -> {
          sessions.activate();
          startSessions();
        });
  }

  /** For the settings, with nobody to ask again: after a failure it goes on trying. */
  void startUnattended() {
    requireEvents();
    walker.run(this::startSessions);
  }

  private void requireEvents() {
    if (wanted.isEmpty()) {
      throw new IllegalStateException(
          "continuous.cpu-interval and the intervals of wall, alloc and lock are off; set one");
    }
  }

  private void startSessions() {
    for (CaptureOptions options : wanted) {
      if (!takes(options.event())) {
        StandingSession<PeriodSession> session =
            new StandingSession<>(
                "Continuous mode", () -> factory.inPeriods(options), job, factory.clock());
        running.put(options.event(), session);
        sessions.keepRunning(session);
      }
    }
  }

  void stop() {
    walker.run(
        () -> {
          for (CaptureOptions options : wanted) {
            StandingSession<PeriodSession> session = running.remove(options.event());
            if (session != null) {
              sessions.end(session);
            }
          }
          finisher.forgetHistory();
        });
  }

  /** Starts a capture of the last samples. */
  RunningCapture recent(Event event, Duration window, Duration leftOut, String reason) {
    if (!List.of(Event.CPU, Event.WALL, Event.ALLOC, Event.LOCK).contains(event)) {
      String what = event == Event.SNAPSHOT ? "snapshots" : event + " samples";
      throw new IllegalArgumentException(
          "Continuous mode takes no " + what + "; allowed: cpu, wall, alloc, lock");
    }
    CaptureOptions options = CaptureOptions.of(event).withDuration(window).withReason(reason);
    CompletableFuture<Duration> reach =
        walker.call(
            () -> {
              StandingSession<PeriodSession> session = running.get(event);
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
              PeriodSession current = session.current();
              if (current != null) {
                current.endPeriod();
              }
              return finisher.historyLength(event);
            });
    if (!leftOut.isZero()) {
      Duration length = Daemons.await(reach, WalkerThread.DEADLINE, "The recent samples");
      if (length.compareTo(leftOut) <= 0) {
        throw new IllegalArgumentException(
            "The history reaches back only " + length.toSeconds() + " s; end the range later");
      }
    }
    RunningCapture capture = store.begin(options);
    try {
      finisher.finishFromHistory(capture, leftOut);
    } catch (IllegalStateException closed) {
      finisher.fail(capture, closed);
    }
    return capture;
  }
}
