package io.stackweave.agent.internal.cli;

import io.stackweave.agent.internal.input.Inputs;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.output.FormatRequest;
import io.stackweave.internal.output.OutputFormat;
import io.stackweave.internal.output.diff.Comparison;
import io.stackweave.internal.output.diff.DiffTable;
import io.stackweave.internal.output.html.Explorer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "diff", description = "Shows what grew and what shrank between two captures.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class DiffCommand implements Callable<Integer> {
  @Parameters(
      index = "0",
      paramLabel = "BEFORE",
      description = Inputs.HELP,
      converter = UserPaths.class)
  private Path before;

  @Parameters(
      index = "1",
      paramLabel = "AFTER",
      description = "Another, of the same event.",
      converter = UserPaths.class)
  private Path after;

  @Option(names = "--total", description = "Count each method with all that it calls.")
  private boolean total;

  @Option(
      names = "--per-second",
      description = "Compare rates, even if both captures know their requests.")
  private boolean perSecond;

  @Option(
      names = {"-n", "--limit"},
      paramLabel = "ROWS",
      description = "The most rows in each table. The default is 20.")
  private int limit = 20;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "A .html file for a flame graph of the changes, or a .txt file for the table.")
  private String output = "-";

  @Option(
      names = "--before",
      paramLabel = "OPTIONS",
      description = "A part of BEFORE alone, as in \"to=5s\". Both may then be the same file.")
  private String partBefore = "";

  @Option(
      names = "--after",
      paramLabel = "OPTIONS",
      description = "A part of AFTER alone, as in \"from=5s to=7s\".")
  private String partAfter = "";

  @Mixin private InputOptions reading;

  @Override
  public Integer call() throws IOException {
    if (limit < 1) {
      throw new IllegalArgumentException("--limit is " + limit + "; allowed: 1 or more");
    }
    OutputFormat format =
        output.strip().equals("-")
            ? OutputFormat.TEXT
            : OutputFormat.forFileName(output).orElse(null);
    if (format != OutputFormat.TEXT && format != OutputFormat.HTML) {
      throw new IllegalArgumentException(
          "Cannot write a comparison to \"" + output + "\"; end the name in .html or .txt");
    }
    Destination destination = Destination.of(output, "");
    Comparison comparison = compare();
    destination.writeText(
        out -> {
          if (format == OutputFormat.HTML) {
            Explorer.write(comparison, out);
          } else {
            out.append(new DiffTable(comparison, total).text(limit));
          }
        });
    return 0;
  }

  private Comparison compare() throws IOException {
    // The options of text, which leaves out idle threads unless it is asked for them.
    FormatRequest ofBefore = FormatRequest.parse("text" + reading.options() + " " + partBefore);
    FormatRequest ofAfter = FormatRequest.parse("text" + reading.options() + " " + partAfter);
    List<Recording> both = reading.read(before, after);
    Recording old = both.get(0);
    Recording current = both.get(1);
    return new Comparison(
        ofBefore.select(Inputs.withEventOf(current, old)),
        ofAfter.select(Inputs.withEventOf(old, current)),
        !perSecond);
  }
}
