package io.stackweave.internal.store;

import io.stackweave.BusyException;
import io.stackweave.Capture;
import io.stackweave.CaptureOptions;
import io.stackweave.CaptureSummary;
import io.stackweave.UnknownCaptureException;
import io.stackweave.internal.background.Daemons;
import io.stackweave.internal.output.RecordedCapture;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Knows every capture by its id: running, kept, failed or evicted. Thread-safe. */
public final class CaptureStore {
  private static final int MAX_RUNNING = 32;
  private static final int FAILURES_KEPT = 16;

  private final Map<Long, RunningCapture> running = new LinkedHashMap<>();
  private final KeptCaptures kept;
  private final Deque<Summary> failed = new ArrayDeque<>();
  private long lastId;

  public CaptureStore(long limitBytes) {
    kept = new KeptCaptures(limitBytes);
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
      kept.add(result);
      running.remove(capture.id());
    }
    capture.result().complete(result);
  }

  /** Does nothing if it has failed or finished already. */
  public void fail(RunningCapture capture, Throwable cause) {
    synchronized (this) {
      if (running.containsKey(capture.id())) {
        failed.addLast(capture.summary().failedBecause(Daemons.explain(cause)));
        running.remove(capture.id());
        if (failed.size() > FAILURES_KEPT) {
          failed.removeFirst();
        }
      }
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
    List<RecordedCapture> finished = kept.all();
    if (id == 0 && !finished.isEmpty()) {
      return finished.get(finished.size() - 1);
    }
    List<Long> ids = new ArrayList<>();
    for (RecordedCapture capture : finished) {
      if (capture.id() == id) {
        return capture;
      }
      ids.add(capture.id());
    }
    for (Summary failure : failed) {
      if (failure.id() == id) {
        throw new IllegalStateException(
            "Capture " + id + " (" + failure.event() + ") failed: " + failure.failure());
      }
    }
    throw new UnknownCaptureException(whyUnknown(id, ids));
  }

  private String whyUnknown(long id, List<Long> keptIds) {
    String others = keptIds.isEmpty() ? "" : "; kept: " + keptIds + ", and 0 for the latest";
    if (id > 0 && id <= lastId) {
      return "Capture " + id + " was evicted to make room for newer ones" + others;
    }
    return keptIds.isEmpty()
        ? "No capture has finished yet; take a snapshot or a profile first"
        : "There is no capture " + id + others;
  }

  /** The running and the kept ones, by id. */
  public synchronized List<CaptureSummary> list() {
    Map<Long, CaptureSummary> byId = new TreeMap<>();
    for (RunningCapture capture : running.values()) {
      byId.put(capture.id(), capture.summary());
    }
    for (RecordedCapture capture : kept.all()) {
      byId.put(capture.id(), Summary.of(capture));
    }
    return List.copyOf(byId.values());
  }

  public synchronized List<CaptureSummary> failures() {
    return List.copyOf(failed);
  }

  public synchronized long bytes() {
    return kept.bytes();
  }
}
