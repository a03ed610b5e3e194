package io.stackweave.internal.store;

import io.stackweave.Capture;
import io.stackweave.CaptureListener;
import io.stackweave.internal.host.Problems;
import io.stackweave.internal.output.RecordedCapture;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Tells the listeners of finished captures, on a thread of its own. Thread-safe. */
public final class Announcer {
  /** What a listener is told. */
  enum News {
    CAPTURE,
    STALL,
    PERIOD
  }

  private final List<CaptureListener> listeners = new CopyOnWriteArrayList<>();
  private final Stage telling;
  private final Problems problems;

  Announcer(Stage.Backlog backlog, Problems problems) {
    telling = new Stage("stackweave-events", backlog);
    this.problems = problems;
  }

  public void add(CaptureListener listener) {
    listeners.add(listener);
  }

  public void remove(CaptureListener listener) {
    listeners.remove(listener);
  }

  void announce(News news, RecordedCapture capture) {
    if (!listeners.isEmpty()) {
      telling.offer(capture.recording().bytes(), () -> tellAll(news, capture));
    }
  }

  void close(Duration deadline) throws InterruptedException {
    telling.close(deadline);
  }

  /** Nothing may reach the application's handler of uncaught exceptions, which may well exit. */
  private void tellAll(News news, Capture capture) {
    for (CaptureListener listener : listeners) {
      try {
        switch (news) {
          case CAPTURE -> listener.captureFinished(capture);
          case STALL -> listener.stallCaptured(capture);
          case PERIOD -> listener.periodEnded(capture);
        }
      } catch (RuntimeException | Error e) {
        problems.report("A capture listener threw " + e);
      }
    }
  }
}
