package io.stackweave.agent.internal.input.file;

import io.stackweave.internal.definitions.Recording;
import java.io.IOException;

/** A kind of file or folder that holds a capture. */
public interface InputKind {
  /** Goes by the first bytes, since downloads are saved under any name. */
  boolean recognises(Input input) throws IOException;

  Recording read(Input input, Wanted wanted) throws IOException;
}
