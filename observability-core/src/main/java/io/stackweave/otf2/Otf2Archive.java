package io.stackweave.otf2;

import io.stackweave.Capture;
import io.stackweave.internal.spi.ArchiveOpener;
import io.stackweave.internal.spi.Implementations;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/**
 * An OTF2 archive, Stackweave's or another tool's. A damaged or foreign file gets an {@link
 * Otf2FormatException}.
 */
public final class Otf2Archive implements Closeable {
  private final ArchiveOpener.Archive<Capture, GlobalDefinition> files;

  private Otf2Archive(ArchiveOpener.Archive<Capture, GlobalDefinition> files) {
    this.files = files;
  }

  /** Opens an archive by its anchor file, by the folder that holds that, or as a zip. */
  public static Otf2Archive open(Path path) throws IOException {
    return new Otf2Archive(Implementations.<Capture, GlobalDefinition>archives().open(path));
  }

  /** Opens an archive that Stackweave wrote, reads its capture, and closes it. */
  public static Capture readCapture(Path path) throws IOException {
    try (Otf2Archive archive = open(path)) {
      return archive.capture();
    }
  }

  /** The program that wrote the archive, or empty. */
  public String creator() {
    return files.creator();
  }

  /** The anchor file's properties, such as {@code STACKWEAVE::FORMAT_VERSION}. */
  public Map<String, String> properties() {
    return files.properties();
  }

  /** A new reader at the first global definition. Close it before the archive. */
  public GlobalDefinitionReader definitions() throws IOException {
    return new GlobalDefinitionReader(files.definitions());
  }

  /** Reads a capture that equals the one that Stackweave saved. */
  public Capture capture() throws IOException {
    return files.capture();
  }

  @Override
  public void close() throws IOException {
    files.close();
  }
}
