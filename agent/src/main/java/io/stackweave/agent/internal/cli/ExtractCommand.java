package io.stackweave.agent.internal.cli;

import io.stackweave.internal.probe.NativeFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "extract",
    description =
        "Writes Stackweave's native libraries to a folder, for a JVM that cannot unpack them itself"
            + " because its temporary folder is read-only or noexec.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ExtractCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "DIR",
      description = "The folder, which is created if it is missing.",
      converter = UserPaths.class)
  private Path folder;

  @Override
  public Integer call() throws IOException {
    for (Path library : NativeFiles.extract(folder)) {
      Destination.print("Wrote " + library + "\n");
    }
    Destination.print("Start the agent with native-dir=" + folder.toAbsolutePath() + "\n");
    return 0;
  }
}
