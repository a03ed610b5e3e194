package io.stackweave.agent.internal.input;

import io.stackweave.agent.internal.input.file.Input;
import io.stackweave.agent.internal.input.file.InputKind;
import io.stackweave.agent.internal.input.file.Wanted;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.heap.hprof.Hprof;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A heap dump, which becomes a capture of retained sizes. */
final class HprofInput implements InputKind {
  @Override
  public boolean recognises(Input input) {
    return Hprof.isStart(input.head());
  }

  @Override
  public List<Recording> read(Input input, Wanted wanted) throws IOException {
    // It unpacks by itself, also what is cut short, and leaves no file behind.
    Path given = Path.of(input.name());
    return List.of(Hprof.read(Files.isRegularFile(given) ? given : input.file()));
  }
}
