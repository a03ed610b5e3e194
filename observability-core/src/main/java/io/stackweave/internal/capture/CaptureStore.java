package io.stackweave.internal.capture;

import io.stackweave.BusyException;
import io.stackweave.Capture;
import io.stackweave.CaptureOptions;
import io.stackweave.CaptureSummary;
import io.stackweave.Event;
import io.stackweave.UnknownCaptureException;
import io.stackweave.internal.output.RecordedCapture;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The running captures, and the last finished ones under a cap on their number and memory.
 * Thread-safe.
 */
final class CaptureStore {
  private static final int KEPT = 16;
  private static final int MAX_RUNNING = 32;

  private final long limitBytes;
  private final Map<Long, Running> running = new LinkedHashMap<>();
  private final Deque<RecordedCapture> finished = new ArrayDeque<>();
  private long lastId;

  /** A capture that has an id and no result yet. */
  static final class Running {
    final long id;
    final CaptureOptions options;
    final Instant start = Instant.now();
    final CompletableFuture<Capture> result = new CompletableFuture<>();
    volatile @Nullable Collector progress;

    private Running(long id, CaptureOptions options) {
      this.id = id;
      this.options = options;
    }

    private CaptureSummary summary() {
      Collector collector = progress;
      boolean timed = options.event() != Event.SNAPSHOT;
      return new Summary(
          id,
          options.event(),
          false,
          start,
          timed ? options.duration() : Duration.ZERO,
          timed ? options.interval() : Duration.ZERO,
          collector == null ? 0 : collector.count(),
          collector == null ? 0 : collector.lost(),
          options.reason());
    }
  }

  private record Summary(
      long id,
      Event event,
      boolean finished,
      Instant start,
      Duration duration,
      Duration interval,
      long count,
      long lost,
      String reason)
      implements CaptureSummary {}

  CaptureStore(long limitBytes) {
    this.limitBytes = limitBytes;
  }

  synchronized Running begin(CaptureOptions options) {
    if (running.size() >= MAX_RUNNING) {
      throw new BusyException(
          "The captures " + running.keySet() + " are still being taken; wait for one to finish");
    }
    return beginAlways(options);
  }

  /** For a capture that nobody could ask for again. */
  synchronized Running beginAlways(CaptureOptions options) {
    Running capture = new Running(++lastId, options);
    running.put(capture.id, capture);
    return capture;
  }

  void finish(Running capture, RecordedCapture result) {
    synchronized (this) {
      running.remove(capture.id);
      finished.addLast(result);
      while (finished.size() > KEPT || (finished.size() > 1 && bytes() > limitBytes)) {
        finished.removeFirst();
      }
    }
    capture.result.complete(result);
  }

  void fail(Running capture, Throwable cause) {
    synchronized (this) {
      running.remove(capture.id);
    }
    capture.result.completeExceptionally(cause);
  }

  synchronized @Nullable Running running(long id) {
    return running.get(id);
  }

  synchronized Capture get(long id) {
    Running unfinished = running.get(id);
    if (unfinished != null) {
      throw new BusyException(
          "Capture "
              + id
              + " ("
              + unfinished.options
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

  synchronized List<CaptureSummary> list() {
    return Stream.concat(
            running.values().stream().map(Running::summary),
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

  synchronized long bytes() {
    return finished.stream().mapToLong(capture -> capture.recording().bytes()).sum();
  }
}
