package io.stackweave.internal.diagnosis;

import io.stackweave.CaptureOptions;
import io.stackweave.Event;
import io.stackweave.Stackweave;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.output.RecordedCapture;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** A JVM that has the probe in it, whether the engine runs there or in a command. */
public record EngineSubject(Stackweave engine) implements Subject {
  private static final long POLL_MILLIS = 50;

  @Override
  public Recording dump() {
    CaptureOptions options = CaptureOptions.of(Event.SNAPSHOT).withReason(Examination.REASON);
    return RecordedCapture.recordingOf(engine.await(engine.start(options)));
  }

  @Override
  public List<Recording> profiles(List<CaptureOptions> wanted, BiConsumer<Event, String> refused)
      throws InterruptedException {
    long start = System.nanoTime();
    Map<Long, CaptureOptions> running = new LinkedHashMap<>();
    for (CaptureOptions options : wanted) {
      try {
        running.put(engine.start(options), options);
      } catch (IllegalStateException | IllegalArgumentException e) {
        refused.accept(options.event(), String.valueOf(e.getMessage()));
      }
    }
    List<Recording> taken = new ArrayList<>();
    for (Map.Entry<Long, CaptureOptions> one : running.entrySet()) {
      Event event = one.getValue().event();
      try {
        // Only the heap's reading does not end by the clock.
        if (event == Event.RETAINED) {
          awaitOrStop(one.getKey(), start + one.getValue().duration().toNanos());
        }
        taken.add(RecordedCapture.recordingOf(engine.await(one.getKey())));
      } catch (IllegalStateException | IllegalArgumentException e) {
        refused.accept(event, String.valueOf(e.getMessage()));
      }
    }
    return taken;
  }

  private void awaitOrStop(long id, long deadline) throws InterruptedException {
    while (engine.captures().stream().anyMatch(one -> one.id() == id && !one.finished())) {
      if (System.nanoTime() - deadline > 0) {
        try {
          engine.stop(id);
        } catch (IllegalStateException stopped) {
          throw new IllegalStateException(
              "Reading the heap takes longer than this diagnosis; use the heap command.", stopped);
        }
      }
      Thread.sleep(POLL_MILLIS);
    }
  }
}
