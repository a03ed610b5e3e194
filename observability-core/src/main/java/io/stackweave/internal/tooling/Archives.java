package io.stackweave.internal.tooling;

import io.stackweave.Capture;
import io.stackweave.internal.output.RecordedCapture;
import io.stackweave.internal.output.otf2.ArchiveFiles;
import io.stackweave.internal.output.otf2.ArchiveWriter;
import io.stackweave.internal.output.otf2.RecordingReader;
import io.stackweave.internal.spi.ArchiveOpener;
import io.stackweave.otf2.GlobalDefinition;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/** The implementation of {@code io.stackweave.otf2}. */
public final class Archives implements ArchiveOpener<Capture, GlobalDefinition> {
  @Override
  public Archive<Capture, GlobalDefinition> open(Path path) throws IOException {
    return new Opened(ArchiveFiles.open(path));
  }

  @Override
  public Records<GlobalDefinition> definitionsOf(Capture capture) {
    return ArchiveWriter.definitionsInMemory(RecordedCapture.recordingOf(capture));
  }

  private record Opened(ArchiveFiles files) implements Archive<Capture, GlobalDefinition> {
    @Override
    public String creator() {
      return files.anchor().creator();
    }

    @Override
    public Map<String, String> properties() {
      return files.anchor().properties();
    }

    @Override
    public Records<GlobalDefinition> definitions() throws IOException {
      return files.definitions();
    }

    @Override
    public Capture capture() throws IOException {
      return new RecordedCapture(RecordingReader.read(files));
    }

    @Override
    public void close() throws IOException {
      files.close();
    }
  }
}
