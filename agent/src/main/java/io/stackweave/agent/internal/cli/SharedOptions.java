package io.stackweave.agent.internal.cli;

import java.io.IOException;
import picocli.CommandLine.Option;

/** What a dump and a profile both ask: of which threads, and where to. */
final class SharedOptions {
  @Option(
      names = {"-t", "--threads"},
      paramLabel = "GLOBS",
      description =
          "Only the threads with these names, where * stands for any text: \"http-*,main\".")
  private String threads = "";

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = Destination.FILE_HELP)
  private String output = "-";

  @Option(
      names = {"-f", "--format"},
      paramLabel = "FORMAT",
      description = Destination.FORMAT_HELP)
  private String format = "";

  String threads() {
    return threads;
  }

  Destination destination() throws IOException {
    return Destination.of(output, format);
  }
}
