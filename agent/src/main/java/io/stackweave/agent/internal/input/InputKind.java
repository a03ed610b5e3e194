package io.stackweave.agent.internal.input;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Recording;
import java.io.IOException;
import java.util.Optional;

/** A kind of file or folder that holds a capture. */
public interface InputKind {
  /** Goes by content, since downloads are saved under any name. */
  boolean recognises(Input input) throws IOException;

  /**
   * Reads the capture.
   *
   * @param event the one that the user asked for, which matters if the input has several or tells
   *     none
   */
  Recording read(Input input, Optional<Event> event) throws IOException;
}
