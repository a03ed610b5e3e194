package io.stackweave.agent.internal.cli;

import io.stackweave.agent.internal.input.Inputs;
import java.io.IOException;
import java.nio.file.Path;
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
  @Parameters(index = "0", paramLabel = "IN", description = Inputs.HELP)
  private Path input;

  @Parameters(index = "1", paramLabel = "OUT", description = Destination.FILE_HELP)
  private String output;

  @Option(
      names = {"-f", "--format"},
      paramLabel = "FORMAT",
      description = Destination.FORMAT_HELP)
  private String format = "";

  @Mixin private InputOptions reading;

  @Override
  public Integer call() throws IOException {
    Destination.of(output, format).with(reading.options()).write(reading.read(input).get(0));
    return 0;
  }
}
