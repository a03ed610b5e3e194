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
  @Override
  public Recording dump() {
    CaptureOptions options = CaptureOptions.of(Event.SNAPSHOT).withReason(Examination.REASON);
    return RecordedCapture.recordingOf(engine.await(engine.start(options)));
  }

  @Override
  public List<Recording> profiles(List<CaptureOptions> wanted, BiConsumer<Event, String> refused) {
    Map<Event, Long> running = new LinkedHashMap<>();
    for (CaptureOptions options : wanted) {
      try {
        running.put(options.event(), engine.start(options));
      } catch (IllegalStateException | IllegalArgumentException e) {
        refused.accept(options.event(), String.valueOf(e.getMessage()));
      }
    }
    List<Recording> taken = new ArrayList<>();
    running.forEach(
        (event, id) -> {
          try {
            taken.add(RecordedCapture.recordingOf(engine.await(id)));
          } catch (IllegalStateException | IllegalArgumentException e) {
            refused.accept(event, String.valueOf(e.getMessage()));
          }
        });
    return taken;
  }
}
