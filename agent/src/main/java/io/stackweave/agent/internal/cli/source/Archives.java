package io.stackweave.agent.internal.cli.source;

import io.stackweave.agent.internal.input.Inputs;
import io.stackweave.internal.definitions.Recording;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Reads the OTF2 zip that the module answers with. */
final class Archives {
  private Archives() {}

  static Recording read(byte[] zip) throws IOException {
    Path file = Files.createTempFile("stackweave-", ".otf2.zip");
    try {
      return Inputs.read(Files.write(file, zip), Optional.empty());
    } finally {
      Files.delete(file);
    }
  }
}
