package io.stackweave.agent.internal.input.otf2;

import io.stackweave.agent.internal.input.file.Input;
import io.stackweave.agent.internal.input.file.InputKind;
import io.stackweave.agent.internal.input.file.Wanted;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.output.RecordedCapture;
import io.stackweave.otf2.Otf2Archive;
import java.io.IOException;
import java.util.List;

/** An OTF2 archive, the one format that keeps everything: its anchor file, its folder or a zip. */
public final class Otf2Input implements InputKind {
  @Override
  public boolean recognises(Input input) {
    return input.isFolder()
        || input.head().startsWith("PK\u0003\u0004")
        || input.head().startsWith("OTF2\u0000", 2);
  }

  @Override
  public List<Recording> read(Input input, Wanted wanted) throws IOException {
    return List.of(RecordedCapture.recordingOf(Otf2Archive.readCapture(input.file())));
  }
}
