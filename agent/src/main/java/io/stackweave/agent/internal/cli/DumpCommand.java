package io.stackweave.agent.internal.cli;

import io.stackweave.CaptureOptions;
import io.stackweave.Event;
import io.stackweave.agent.internal.control.Request;
import io.stackweave.internal.output.OutputFormat;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

@Command(name = "dump", description = "Shows what every thread of a JVM is doing now.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class DumpCommand implements Callable<Integer> {
  @ParentCommand private Main main;
  @Mixin private Target target;

  @Option(
      names = {"-g", "--grouped"},
      description = "Fold threads that have equal stacks.")
  private boolean grouped;

  @Mixin private SharedOptions shared;

  @Override
  public Integer call() throws Exception {
    Destination destination = shared.destination();
    String request = destination.format() + (grouped ? " grouped" : "");
    boolean archive = OutputFormat.of(request) == OutputFormat.OTF2;
    String globs = CaptureOptions.of(Event.SNAPSHOT).withThreads(shared.threads()).threads();
    byte[] bytes =
        target.ask(main.jar, new Request(Request.Kind.DUMP, globs, archive ? "otf2" : request));
    if (archive) {
      destination.write(Archives.read(bytes));
    } else {
      destination.write(bytes);
    }
    return 0;
  }
}
