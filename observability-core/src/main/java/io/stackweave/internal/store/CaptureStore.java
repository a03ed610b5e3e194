package io.stackweave.internal.store;

import io.stackweave.BusyException;
import io.stackweave.Capture;
import io.stackweave.CaptureOptions;
import io.stackweave.CaptureSummary;
import io.stackweave.UnknownCaptureException;
import io.stackweave.internal.output.RecordedCapture;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The running captures, and the last finished ones under a cap on their number and memory.
 * Thread-safe.
 */
public final class CaptureStore {
  private static final int KEPT = 16;
  private static final int MAX_RUNNING = 32;

  private final long limitBytes;
  private final Map<Long, RunningCapture> running = new LinkedHashMap<>();
  private final Deque<RecordedCapture> finished = new ArrayDeque<>();
  private long lastId;

  public CaptureStore(long limitBytes) {
    this.limitBytes = limitBytes;
  }

  public synchronized RunningCapture begin(CaptureOptions options) {
    if (running.size() >= MAX_RUNNING) {
      throw new BusyException(
          "The captures " + running.keySet() + " are still being taken; wait for one to finish");
    }
    return beginAlways(options);
  }

  /** For a capture that nobody could ask for again. */
  public synchronized RunningCapture beginAlways(CaptureOptions options) {
    RunningCapture capture = new RunningCapture(++lastId, options);
    running.put(capture.id(), capture);
    return capture;
  }

  void finish(RunningCapture capture, RecordedCapture result) {
    synchronized (this) {
      running.remove(capture.id());
      finished.addLast(result);
      while (finished.size() > KEPT || (finished.size() > 1 && bytes() > limitBytes)) {
        finished.removeFirst();
      }
    }
    capture.result().complete(result);
  }

  public void fail(RunningCapture capture, Throwable cause) {
    synchronized (this) {
      running.remove(capture.id());
    }
    capture.result().completeExceptionally(cause);
  }

  public synchronized @Nullable RunningCapture running(long id) {
    return running.get(id);
  }

  public synchronized Capture get(long id) {
    RunningCapture unfinished = running.get(id);
    if (unfinished != null) {
      throw new BusyException(
          "Capture "
              + id
              + " ("
              + unfinished.options()
              + ") is still running; wait for it, or stop it");
    }
    if (id == 0 && !finished.isEmpty()) {
      return finished.getLast();
    }
    return finished.stream()
        .filter(capture -> capture.id() == id)
        .findFirst()
        .orElseThrow(
            () ->
                new UnknownCaptureException(
                    finished.isEmpty()
                        ? "No capture has finished yet; take a snapshot or a profile first"
                        : "There is no capture "
                            + id
                            + "; kept: "
                            + finished.stream().map(Capture::id).toList()
                            + ", and 0 for the latest"));
  }

  public synchronized List<CaptureSummary> list() {
    return Stream.concat(
            running.values().stream().map(RunningCapture::summary),
            finished.stream()
                .<CaptureSummary>map(
                    done ->
                        new Summary(
                            done.id(),
                            done.event(),
                            true,
                            done.start(),
                            done.duration(),
                            done.interval(),
                            done.count(),
                            done.lost(),
                            done.reason())))
        .sorted(Comparator.comparingLong(CaptureSummary::id))
        .toList();
  }

  public synchronized long bytes() {
    return finished.stream().mapToLong(capture -> capture.recording().bytes()).sum();
  }
}
