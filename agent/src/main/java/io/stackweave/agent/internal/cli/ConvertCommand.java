package io.stackweave.agent.internal.cli;

import io.stackweave.agent.internal.input.Inputs;
import io.stackweave.agent.internal.input.dump.TextDumpInput;
import io.stackweave.internal.definitions.Recording;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "convert",
    description = "Writes a saved capture, or a part of it, in another format.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ConvertCommand implements Callable<Integer> {
  @Parameters(
      arity = "1..*",
      paramLabel = "IN... OUT",
      hideParamSyntax = true,
      description = {
        "IN: " + Inputs.HELP + " Several thread dumps show which threads have not moved.",
        "OUT: " + Destination.FILE_HELP
      })
  private List<String> files;

  @Option(
      names = {"-f", "--format"},
      paramLabel = "FORMAT",
      description = Destination.FORMAT_HELP)
  private String format = "";

  @Mixin private InputOptions reading;

  @Override
  public Integer call() throws IOException {
    if (files.size() == 1) {
      throw new IllegalArgumentException(
          "Missing OUT; add a file's name, or - for standard output");
    }
    List<Path> inputs = files.subList(0, files.size() - 1).stream().map(UserPaths::of).toList();
    Destination destination =
        Destination.of(files.get(files.size() - 1), format).with(reading.options());
    boolean onlySums = destination.format().matches("(?i)collapsed( +threads)?");
    Recording recording = reading.readTogether(inputs, !onlySums);
    // "convert dump-*.txt" would take the last dump for the output.
    Path file = destination.file();
    if (file != null
        && Files.isRegularFile(file)
        && TextDumpInput.isSourceOf(recording)
        && Inputs.isOriginalDump(file)) {
      throw new IllegalArgumentException(
          "The last name is the output, and "
              + file
              + " is a thread dump, which would be lost; add - or a new name after it");
    }
    destination.write(recording);
    return 0;
  }
}
