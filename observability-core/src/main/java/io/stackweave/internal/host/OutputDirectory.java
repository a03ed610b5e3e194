package io.stackweave.internal.host;

import io.stackweave.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The folder that files are saved in. */
public final class OutputDirectory {
  private final Optional<String> configured;
  private @Nullable Path temporary;

  public OutputDirectory(Settings settings) {
    configured = settings.text("output-dir");
  }

  /** Creates it if need be. The default has an unguessable name, and is its owner's alone. */
  public synchronized Path get() throws IOException {
    try {
      if (configured.isPresent()) {
        return Files.createDirectories(Path.of(configured.get()).toAbsolutePath());
      }
      if (temporary == null || !Files.isDirectory(temporary)) {
        temporary = Files.createTempDirectory("stackweave-" + Host.PID + "-");
      }
      return temporary;
    } catch (IOException | java.nio.file.InvalidPathException e) {
      throw new IOException(
          "Cannot create the output folder ("
              + e
              + "). Set output-dir to a writable folder, or use download, which needs none.",
          e);
    }
  }
}
