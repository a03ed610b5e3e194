package io.stackweave.internal.diagnosis;

import io.stackweave.CaptureOptions;
import io.stackweave.Event;
import io.stackweave.internal.definitions.Recording;
import java.io.IOException;
import java.util.List;
import java.util.function.BiConsumer;

/** A live JVM, as a diagnosis can look at it. A refusal is an exception with the reason. */
public interface Subject {
  Recording dump() throws IOException;

  /**
   * Takes profiles, at the same time where it can.
   *
   * @param refused hears the reason for each that cannot be had
   */
  List<Recording> profiles(List<CaptureOptions> wanted, BiConsumer<Event, String> refused)
      throws InterruptedException;
}
