package io.stackweave.internal.store;

import io.stackweave.Capture;
import io.stackweave.CaptureListener;
import io.stackweave.internal.background.Supervisor;
import io.stackweave.internal.background.Worker;
import io.stackweave.internal.output.RecordedCapture;
import java.time.Duration;
import java.util.Iterator;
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

  Announcer(Stage.Backlog backlog, Supervisor supervisor) {
    telling =
        new Stage(
            new Worker(supervisor.job("stackweave-events"), "A capture listener threw "), backlog);
  }

  public void add(CaptureListener listener) {
    listeners.add(listener);
  }

  public void remove(CaptureListener listener) {
    listeners.remove(listener);
  }

  void announce(News news, RecordedCapture capture) {
    if (!listeners.isEmpty()) {
      telling.offer(capture.recording().bytes(), () -> tell(listeners.iterator(), news, capture));
    }
  }

  void close(Duration deadline) throws InterruptedException {
    telling.close(deadline);
  }

  /** One that throws does not keep the news from the rest. */
  private static void tell(Iterator<CaptureListener> rest, News news, Capture capture) {
    if (!rest.hasNext()) {
      return;
    }
    try {
      switch (news) {
        case CAPTURE -> rest.next().captureFinished(capture);
        case STALL -> rest.next().stallCaptured(capture);
        case PERIOD -> rest.next().periodEnded(capture);
      }
    } finally {
      tell(rest, news, capture);
    }
  }
}
