package io.stackweave.internal.capture;

import io.stackweave.Capture;
import io.stackweave.CaptureListener;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.output.RecordedCapture;
import io.stackweave.internal.walker.Place;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Names the native frames of finished captures, keeps them, and tells the listeners: each on a
 * thread of its own.
 */
final class Results {
  /** Periods that wait for slow symbols or a slow listener. More are dropped, and counted. */
  private static final int MAX_WAITING = 16;

  final CaptureStore store;
  final History history;
  final List<CaptureListener> listeners = new CopyOnWriteArrayList<>();

  private final Place.NativeNames names;
  private final Consumer<String> problems;
  private final ThreadPoolExecutor naming = Daemons.inOrder("stackweave-symbols");
  private final ThreadPoolExecutor telling = Daemons.inOrder("stackweave-events");
  private final AtomicLong dropped = new AtomicLong();

  Results(Config config, Place.NativeNames names, Consumer<String> problems) {
    this.names = names;
    this.problems = problems;
    store = new CaptureStore(config.memoryBytes());
    history = new History(config.retention(), config.memoryBytes() / 2);
  }

  void finish(CaptureStore.Running capture, Function<Place.NativeNames, Recording> unnamed) {
    naming.execute(
        () -> {
          try {
            RecordedCapture result = new RecordedCapture(unnamed.apply(names));
            store.finish(capture, result);
            tell(listener -> listener.captureFinished(result));
          } catch (RuntimeException | OutOfMemoryError e) {
            store.fail(capture, e);
          }
        });
  }

  void finishStall(CaptureStore.Running capture, Function<Place.NativeNames, Recording> unnamed) {
    finish(capture, unnamed);
    naming.execute(
        () -> {
          if (!capture.result.isCompletedExceptionally()) {
            Capture stall = capture.result.join();
            tell(listener -> listener.stallCaptured(stall));
          }
        });
  }

  void finishPeriod(Function<Place.NativeNames, Recording> unnamed) {
    if (hasRoom(naming)) {
      naming.execute(
          () -> {
            Recording period = unnamed.apply(names);
            history.add(period);
            tell(listener -> listener.periodEnded(new RecordedCapture(period)));
          });
    }
  }

  /** After the periods that are still being named. */
  void forgetHistory() {
    naming.execute(history::clear);
  }

  void close(Duration deadline) throws InterruptedException {
    for (ThreadPoolExecutor stage : List.of(naming, telling)) {
      stage.shutdown();
      stage.awaitTermination(deadline.toNanos(), TimeUnit.NANOSECONDS);
    }
  }

  private boolean hasRoom(ThreadPoolExecutor stage) {
    boolean room = stage.getQueue().size() < MAX_WAITING;
    if (!room) {
      problems.accept(
          dropped.incrementAndGet()
              + " periods or announcements were dropped behind slow symbols or a slow listener.");
    }
    return room && !stage.isShutdown();
  }

  private void tell(Consumer<CaptureListener> event) {
    if (!listeners.isEmpty() && hasRoom(telling)) {
      telling.execute(
          () ->
              listeners.forEach(
                  listener -> {
                    try {
                      event.accept(listener);
                    } catch (RuntimeException e) {
                      problems.accept("A capture listener threw " + e);
                    }
                  }));
    }
  }
}
