package io.stackweave.internal.diagnosis;

import io.stackweave.CaptureOptions;
import io.stackweave.Event;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.outside.Outside;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/** A JVM that has no probe in it: one that hangs, is stopped, or refuses. */
public record OutsideSubject(Outside reader) implements Subject {
  @Override
  public Recording dump() throws IOException {
    return reader.dump("");
  }

  /** One reader takes one profile at a time, so they share the time. */
  @Override
  public List<Recording> profiles(List<CaptureOptions> wanted, BiConsumer<Event, String> refused) {
    long possible = wanted.stream().map(CaptureOptions::event).filter(Outside::canProfile).count();
    List<Recording> taken = new ArrayList<>();
    for (CaptureOptions options : wanted) {
      try {
        reader.requireStopping();
        Duration share = options.duration().dividedBy(Math.max(1, possible));
        taken.add(reader.profile(options.withDuration(share), () -> false));
      } catch (IOException | IllegalStateException | IllegalArgumentException e) {
        refused.accept(options.event(), String.valueOf(e.getMessage()));
      }
    }
    return taken;
  }
}
