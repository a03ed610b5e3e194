package io.stackweave.agent.internal.cli;

import io.stackweave.CaptureOptions;
import io.stackweave.Event;
import io.stackweave.Settings;
import io.stackweave.agent.internal.cli.source.SourceChoice;
import io.stackweave.agent.internal.cli.terminal.Interrupt;
import io.stackweave.agent.internal.cli.terminal.Progress;
import io.stackweave.internal.resident.Accountant;
import io.stackweave.internal.resident.account.MemoryAccount;
import io.stackweave.internal.resident.report.AccountFormat;
import java.io.IOException;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "memory",
    description = "Shows where a JVM's resident memory is, and which part of it grows.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class MemoryCommand implements Callable<Integer> {
  @ParentCommand private Main main;
  @Mixin private ProcessOrCore subject;

  @Option(
      names = {"-d", "--duration"},
      paramLabel = "TIME",
      description = "Look again after so long, as in 30s, and show what has grown.")
  private String duration = "";

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "The file, or - for standard output. If it ends in .json, that is the format.")
  private String output = "-";

  @Option(
      names = {"-f", "--format"},
      paramLabel = "FORMAT",
      description = "text or json.")
  private String format = "";

  @Option(
      names = "--probe",
      order = 90,
      description =
          "Load the probe into the JVM, as dump does, and read through that. Then no right to trace"
              + " it is needed.")
  private boolean probe;

  @Override
  public Integer call() throws Exception {
    boolean byName = format.isBlank() && output.toLowerCase(Locale.ROOT).endsWith(".json");
    AccountFormat chosen = byName ? AccountFormat.JSON : AccountFormat.of(format);
    Destination destination = Destination.of(output, "text");
    String text = duration.isBlank() ? once(chosen) : twice(chosen);
    destination.writeText(out -> out.append(text));
    return 0;
  }

  private String once(AccountFormat chosen) throws IOException, InterruptedException {
    try (Accountant accountant = open()) {
      return chosen.write(accountant.take());
    }
  }

  private String twice(AccountFormat chosen) throws IOException, InterruptedException {
    Duration wait = Settings.empty().with("duration", duration).duration("duration", Duration.ZERO);
    Duration checked = CaptureOptions.of(Event.WALL).withDuration(wait).duration();
    if (subject.isFile()) {
      throw new IllegalArgumentException("Nothing grows in a core file; leave out --duration");
    }
    try (Accountant accountant = open()) {
      MemoryAccount before = accountant.take();
      String title = "the growth of process " + before.pid() + "'s memory";
      Progress.await(title, checked, Interrupt.catchSignals());
      try {
        return chosen.write(accountant.take().since(before));
      } catch (IOException ended) {
        // It may have been killed for its memory, and then the first account is all there is.
        return chosen.write(
            before.withNote(ended.getMessage() + ". This account is from the start."));
      }
    }
  }

  private Accountant open() throws IOException, InterruptedException {
    Settings settings = Settings.fromEnvironment();
    if (subject.isFile()) {
      return Accountant.ofCore(subject.file(), subject.root(), settings);
    }
    long pid = subject.pid();
    try {
      return probe
          ? Accountant.through(SourceChoice.probe(pid, main.jar))
          : Accountant.ofProcess(pid, settings);
    } catch (IOException e) {
      boolean denied = !probe && String.valueOf(e.getMessage()).startsWith("Cannot trace");
      String cure = "\nAs the JVM's own user, --probe needs no such right. It loads the probe.";
      throw denied ? new IOException(e.getMessage() + cure, e) : e;
    }
  }
}
