package io.stackweave.agent.internal.input.file;

import io.stackweave.Event;
import java.nio.file.Path;
import java.util.Optional;

/**
 * What the user asked of a reader.
 *
 * @param event matters if the input has several, or tells none
 * @param root a folder with the libraries of the machine that a crash log comes from
 * @param times whether the samples' times matter; if not, a reader may put equal stacks together
 */
public record Wanted(Optional<Event> event, Optional<Path> root, boolean times) {
  public Wanted(Optional<Event> event, Optional<Path> root) {
    this(event, root, true);
  }
}
