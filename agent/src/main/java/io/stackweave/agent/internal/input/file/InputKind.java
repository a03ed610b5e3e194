package io.stackweave.agent.internal.input.file;

import io.stackweave.internal.definitions.Recording;
import java.io.IOException;
import java.util.List;

/** A kind of file or folder that holds a capture. */
public interface InputKind {
  /** Goes by the first bytes, since downloads are saved under any name. */
  boolean recognises(Input input) throws IOException;

  /** Most hold one capture, and a file of thread dumps any number. */
  List<Recording> read(Input input, Wanted wanted) throws IOException;
}
