package io.stackweave.agent.internal.input.file;

import io.stackweave.Event;
import java.nio.file.Path;
import java.util.Optional;

/**
 * What the user asked of a reader.
 *
 * @param event matters if the input has several, or tells none
 * @param root a folder with the libraries of the machine that a crash log comes from
 */
public record Wanted(Optional<Event> event, Optional<Path> root) {}
