package io.stackweave.internal.capture;

import io.stackweave.Capture;
import io.stackweave.CaptureListener;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.output.RecordedCapture;
import io.stackweave.internal.symbols.nativecode.NativeSymbols;
import io.stackweave.internal.target.LoadedModule;
import io.stackweave.internal.walker.Place;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Names the native frames of finished captures, keeps them, and tells the listeners: each on a
 * thread of its own.
 */
final class Results {
  /** Periods that wait for slow symbols or a slow listener. More are dropped, and counted. */
  private static final int MAX_WAITING = 64;

  /** The CPU time that one capture may spend on native frames before it does without lines. */
  private static final Duration NAMING_BUDGET = Duration.ofMillis(1500);

  /** How the report of drops begins. A newer one replaces the last. */
  static final String DROPPED = "Periods or announcements dropped: ";

  final CaptureStore store;
  final History history;
  final List<CaptureListener> listeners = new CopyOnWriteArrayList<>();

  private final NativeSymbols symbols;
  private final Consumer<String> problems;
  private final ThreadPoolExecutor naming = Daemons.inOrder("stackweave-symbols");
  private final ThreadPoolExecutor telling = Daemons.inOrder("stackweave-events");
  private final AtomicLong dropped = new AtomicLong();
  private final AtomicLong waitingBytes = new AtomicLong();
  private final long maxWaitingBytes;

  Results(Config config, NativeSymbols symbols, Consumer<String> problems) {
    this.symbols = symbols;
    this.problems = problems;
    maxWaitingBytes = config.memoryBytes();
    store = new CaptureStore(config.memoryBytes());
    history = new History(config.retention(), config.memoryBytes() / 2);
  }

  void finish(CaptureStore.Running capture, Function<Place.NativeNames, Recording> unnamed) {
    naming.execute(
        () -> {
          try {
            RecordedCapture result = new RecordedCapture(unnamed.apply(names()));
            store.finish(capture, result);
            tell(result, CaptureListener::captureFinished);
          } catch (RuntimeException | Error e) {
            store.fail(capture, e);
          }
        });
  }

  void finishStall(CaptureStore.Running capture, Function<Place.NativeNames, Recording> unnamed) {
    finish(capture, unnamed);
    naming.execute(
        () -> {
          if (!capture.result.isCompletedExceptionally()) {
            tell((RecordedCapture) capture.result.join(), CaptureListener::stallCaptured);
          }
        });
  }

  ProfileSession.Outlet outletFor(CaptureStore.Running capture) {
    return new ProfileSession.Outlet() {
      @Override
      public void deliver(Function<Place.NativeNames, Recording> unnamed, long bytes) {
        finish(capture, unnamed);
      }

      @Override
      public void fail(Throwable cause) {
        store.fail(capture, cause);
      }
    };
  }

  void finishPeriod(Function<Place.NativeNames, Recording> unnamed, long bytes) {
    offer(
        naming,
        bytes,
        () -> {
          Recording period = unnamed.apply(names());
          history.add(period);
          tell(new RecordedCapture(period), CaptureListener::periodEnded);
        });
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

  /** For one capture. */
  private Place.NativeNames names() {
    NativeSymbols.Batch batch = symbols.batch(NAMING_BUDGET);
    return new Place.NativeNames() {
      @Override
      public List<Frame> frames(LoadedModule module, long address, long functionStart) {
        return batch.frames(module, address, functionStart);
      }

      @Override
      public List<String> notes() {
        return batch.notes();
      }
    };
  }

  /** Queues a task that holds so many bytes, unless too much waits already. */
  private void offer(ThreadPoolExecutor stage, long bytes, Runnable task) {
    int waiting = stage.getQueue().size();
    if (waiting >= MAX_WAITING || (waiting > 1 && waitingBytes.get() + bytes > maxWaitingBytes)) {
      problems.accept(
          DROPPED + dropped.incrementAndGet() + ", behind slow symbols or a slow listener.");
    } else if (!stage.isShutdown()) {
      waitingBytes.addAndGet(bytes);
      stage.execute(
          () -> {
            waitingBytes.addAndGet(-bytes);
            attempt("A period of continuous mode was lost: ", task);
          });
    }
  }

  private void tell(RecordedCapture capture, BiConsumer<CaptureListener, Capture> event) {
    if (!listeners.isEmpty()) {
      offer(
          telling,
          capture.recording().bytes(),
          () ->
              listeners.forEach(
                  listener ->
                      attempt("A capture listener threw ", () -> event.accept(listener, capture))));
    }
  }

  /** Nothing may reach the application's handler of uncaught exceptions, which may well exit. */
  private void attempt(String failure, Runnable task) {
    try {
      task.run();
    } catch (RuntimeException | Error e) {
      problems.accept(failure + e);
    }
  }
}
