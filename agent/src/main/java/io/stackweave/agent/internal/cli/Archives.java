package io.stackweave.agent.internal.cli;

import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.output.RecordedCapture;
import io.stackweave.otf2.Otf2Archive;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads captures back from OTF2, the one format that keeps everything. */
final class Archives {
  static final String HELP = "A capture saved as OTF2: its anchor file, folder or zip.";

  private Archives() {}

  static Recording read(Path archive) throws IOException {
    if (!Files.exists(archive)) {
      throw new IOException("Cannot read " + archive + ": there is no such file");
    }
    return RecordedCapture.recordingOf(Otf2Archive.readCapture(archive));
  }

  static Recording read(byte[] zip) throws IOException {
    Path file = Files.createTempFile("stackweave-", ".otf2.zip");
    try {
      return read(Files.write(file, zip));
    } finally {
      Files.delete(file);
    }
  }
}
