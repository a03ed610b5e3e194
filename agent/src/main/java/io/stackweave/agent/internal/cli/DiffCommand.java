package io.stackweave.agent.internal.cli;

import io.stackweave.internal.output.diff.Comparison;
import io.stackweave.internal.output.diff.DiffTable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "diff", description = "Shows what grew and what shrank between two captures.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class DiffCommand implements Callable<Integer> {
  @Parameters(index = "0", paramLabel = "BEFORE", description = Archives.HELP)
  private Path before;

  @Parameters(index = "1", paramLabel = "AFTER", description = "Another, of the same event.")
  private Path after;

  @Option(names = "--total", description = "Count each method with all that it calls.")
  private boolean total;

  @Option(
      names = {"-n", "--limit"},
      paramLabel = "ROWS",
      description = "The most rows in each table. The default is 20.")
  private int limit = 20;

  @Override
  public Integer call() throws IOException {
    if (limit < 1) {
      throw new IllegalArgumentException("--limit is " + limit + "; allowed: 1 or more");
    }
    Destination.print(
        new DiffTable(new Comparison(Archives.read(before), Archives.read(after)), total)
            .text(limit));
    return 0;
  }
}
