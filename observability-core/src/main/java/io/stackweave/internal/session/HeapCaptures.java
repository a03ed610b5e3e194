package io.stackweave.internal.session;

import io.stackweave.BusyException;
import io.stackweave.CaptureOptions;
import io.stackweave.internal.aggregate.Origin;
import io.stackweave.internal.background.Daemons;
import io.stackweave.internal.heap.copy.RunningHeap;
import io.stackweave.internal.host.room.HeapRoom;
import io.stackweave.internal.probe.LoaderLock;
import io.stackweave.internal.process.LiveProcess;
import io.stackweave.internal.store.CaptureStore;
import io.stackweave.internal.store.Finisher;
import io.stackweave.internal.store.RunningCapture;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Takes the captures of retained sizes, one at a time. They sample nothing and may take a minute,
 * so each has a thread of its own.
 */
final class HeapCaptures {
  static final Duration DEADLINE = Duration.ofHours(2);

  /** For the names of classes and fields, and the result. The graph is in files. */
  private static final long HEAP_BYTES = 24 << 20;

  private static final String CURE = "Use the heap command, which runs in a JVM of its own.";

  private final LiveProcess process;
  private final Origin origin;
  private final CaptureStore store;
  private final Finisher finisher;
  private @Nullable RunningCapture running;
  private AtomicBoolean stopped = new AtomicBoolean();

  HeapCaptures(LiveProcess process, Origin origin, CaptureStore store, Finisher finisher) {
    this.process = process;
    this.origin = origin;
    this.store = store;
    this.finisher = finisher;
  }

  synchronized RunningCapture start(CaptureOptions options) {
    if (running != null && !running.result().isDone()) {
      throw new BusyException(
          "Capture " + running.id() + " (" + options + ") is running; wait for it, or stop it");
    }
    HeapRoom.require(HEAP_BYTES, "Reading the heap", CURE);
    // Its files need native methods of the JDK that may never have been called.
    if (LoaderLock.isStuck(process.probe())) {
      throw new IllegalStateException(
          "The heap is not read while a thread is stuck loading a native library. A thread dump"
              + " shows it.");
    }
    AtomicBoolean stop = new AtomicBoolean();
    RunningHeap heap = new RunningHeap(process, () -> shouldStop(stop));
    RunningCapture capture = store.begin(options);
    running = capture;
    stopped = stop;
    try {
      Daemons.start("stackweave-heap", () -> take(heap, capture));
    } catch (RuntimeException | Error e) {
      store.fail(capture, e);
      throw e;
    }
    return capture;
  }

  /** There is no part of a result, so the capture then fails. */
  synchronized void stop() {
    stopped.set(true);
  }

  private static boolean shouldStop(AtomicBoolean stop) {
    if (HeapRoom.isShort()) {
      throw new IllegalStateException(
          "Reading the heap was given up, because the heap that it runs in became short. " + CURE);
    }
    return stop.get();
  }

  private void take(RunningHeap heap, RunningCapture capture) {
    try {
      finisher.finish(capture, heap.read(origin, capture.id(), capture.options().reason()));
    } catch (RuntimeException | Error e) {
      store.fail(capture, e);
    }
  }
}
