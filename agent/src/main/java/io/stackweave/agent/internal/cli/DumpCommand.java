package io.stackweave.agent.internal.cli;

import io.stackweave.CaptureOptions;
import io.stackweave.Event;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "dump",
    description = "Shows what each thread of a JVM is doing now, and what it waits for.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class DumpCommand implements Callable<Integer> {
  @ParentCommand private Main main;
  @Mixin private JvmChoice jvm;

  @Option(
      names = {"-g", "--grouped"},
      description = "Show threads that have the same stack once, with their number and names.")
  private boolean grouped;

  @Mixin private SharedOptions shared;

  @Override
  public Integer call() throws Exception {
    Destination destination = shared.destination().with(grouped ? "grouped" : "");
    String globs = CaptureOptions.of(Event.SNAPSHOT).withThreads(shared.threads()).threads();
    destination.write(jvm.capture(main.jar, source -> source.dump(globs)));
    return 0;
  }
}
