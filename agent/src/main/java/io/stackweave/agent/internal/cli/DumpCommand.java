package io.stackweave.agent.internal.cli;

import io.stackweave.CaptureOptions;
import io.stackweave.Event;
import io.stackweave.agent.internal.cli.source.SourceChoice;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.outside.Outside;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "dump",
    description = "Shows what each thread of a JVM is doing and waits for, now or when it crashed.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class DumpCommand implements Callable<Integer> {
  @ParentCommand private Main main;

  @Mixin private ProcessOrCore subject;
  @Mixin private SourceChoice jvm;

  @Option(
      names = {"-g", "--grouped"},
      description = "Show threads that have the same stack once, with their number and names.")
  private boolean grouped;

  @Option(
      names = "--values",
      description =
          "Show each Java frame's arguments and local variables. Passwords and tokens are masked,"
              + " but other data of the application's users is not.")
  private boolean values;

  @Option(
      names = "--kernel",
      description =
          "Show the kernel's frames of parked and sleeping threads too, not only of those in I/O."
              + " Either needs root.")
  private boolean kernel;

  @Mixin private SharedOptions shared;
  @Mixin private AppOption app;

  @Override
  public Integer call() throws Exception {
    Destination destination = shared.destination().with((grouped ? "grouped" : "") + app.option());
    CaptureOptions options =
        CaptureOptions.of(Event.SNAPSHOT)
            .withThreads(shared.threads())
            .withValues(values)
            .withKernel(kernel);
    destination.write(subject.isFile() ? dumpCore(options) : dumpProcess(options));
    return 0;
  }

  private Recording dumpProcess(CaptureOptions options) throws IOException, InterruptedException {
    return jvm.capture(subject.pid(), main.jar, Event.SNAPSHOT, source -> source.dump(options));
  }

  private Recording dumpCore(CaptureOptions options) throws IOException {
    try (Outside reader = Outside.ofCore(subject.file(), subject.root(), jvm.ownSettings())) {
      return reader.dump(options.threads(), options.values());
    }
  }
}
