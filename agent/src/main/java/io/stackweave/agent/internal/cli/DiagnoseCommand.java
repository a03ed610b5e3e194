package io.stackweave.agent.internal.cli;

import io.stackweave.Diagnosis;
import io.stackweave.Event;
import io.stackweave.Settings;
import io.stackweave.agent.internal.cli.source.SourceChoice;
import io.stackweave.agent.internal.input.Inputs;
import io.stackweave.internal.diagnosis.Assessment;
import io.stackweave.internal.diagnosis.Examination;
import io.stackweave.internal.diagnosis.evidence.Evidence;
import io.stackweave.internal.diagnosis.finding.Words;
import io.stackweave.internal.diagnosis.report.DiagnosisFormat;
import io.stackweave.internal.heap.hprof.Hprof;
import io.stackweave.internal.output.OutputFormat;
import io.stackweave.internal.output.text.Names;
import io.stackweave.internal.outside.CoreHeap;
import io.stackweave.internal.outside.Outside;
import io.stackweave.internal.resident.Accountant;
import io.stackweave.internal.store.history.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "diagnose",
    description =
        "Names what is wrong with a JVM, and the line that causes it. It also reads a core file, a"
            + " heap dump, a history folder or a saved capture.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class DiagnoseCommand implements Callable<Integer> {
  @ParentCommand private Main main;
  @Mixin private ProcessOrCore subject;
  @Mixin private SourceChoice jvm;

  @Option(
      names = {"-d", "--duration"},
      paramLabel = "TIME",
      description = "How long to look at most, as in 2m for a slow leak. The default is 14s.")
  private String duration = "";

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description =
          "The file, or - for standard output. Its extension gives the format: txt, json or html.")
  private String output = "-";

  @Option(
      names = {"-f", "--format"},
      paramLabel = "FORMAT",
      description = "text, json or html.")
  private String format = "";

  @Mixin private AppOption app;
  @Mixin private HistoryOptions history;

  @Override
  public Integer call() throws Exception {
    DiagnosisFormat chosen = format.isBlank() ? formatOfOutput() : DiagnosisFormat.of(format);
    Destination destination = Destination.of(output, "text");
    Evidence.Builder seen = new Evidence.Builder().application(app.names());
    Assessment assessment = subject.isFile() ? ofFile(seen) : ofProcess(seen);
    destination.writeText(out -> chosen.write(assessment, out));
    if (destination.file() != null) {
      System.err.println(Names.oneLine(assessment.headline()) + "\nWrote " + destination.file());
    }
    return 0;
  }

  private DiagnosisFormat formatOfOutput() {
    return output.strip().equals("-")
        ? DiagnosisFormat.TEXT
        : DiagnosisFormat.of(OutputFormat.forFileName(output).map(Object::toString).orElse(output));
  }

  private Assessment ofProcess(Evidence.Builder seen) throws IOException, InterruptedException {
    Duration look =
        Examination.checked(
            Settings.empty().with("duration", duration).duration("duration", Diagnosis.DURATION));
    history.refuseForProcess();
    long pid = subject.pid();
    return jvm.capture(
        pid,
        main.jar,
        Event.SNAPSHOT,
        source -> {
          System.err.println("Looking at process " + pid + " for up to " + look.toSeconds() + " s");
          return new Examination(
                  source.subject(), () -> Accountant.ofProcess(pid, jvm.ownSettings()), seen)
              .run(look);
        });
  }

  private Assessment ofFile(Evidence.Builder seen) throws IOException {
    if (!duration.isBlank()) {
      throw new IllegalArgumentException(
          "A file cannot be watched; leave out --duration. Of a history folder, --last takes a"
              + " part");
    }
    Path file = subject.file();
    String typed = Words.argument(file.toString());
    history.checkFor(List.of(file));
    if (Run.isHistory(file)) {
      history.readEvery(file).forEach(seen.saved(typed)::add);
    } else if (Files.isRegularFile(file) && Hprof.isDump(file)) {
      seen.saved(typed, "heap").add(Hprof.read(file));
    } else if (Inputs.isCore(file)) {
      readCore(file, seen.saved(typed, "dump", "heap", "memory"));
    } else {
      Inputs.readEvery(file, Optional.ofNullable(subject.root())).forEach(seen.saved(typed)::add);
    }
    return Assessment.of(seen.build());
  }

  private void readCore(Path file, Evidence.Builder seen) throws IOException {
    try (Outside reader = Outside.ofCore(file, subject.root(), jvm.ownSettings())) {
      seen.add(reader.dump(""));
    }
    try (Accountant accountant = Accountant.ofCore(file, subject.root(), jvm.ownSettings())) {
      seen.add(accountant.take());
    } catch (IOException e) {
      seen.refused("native memory", String.valueOf(e.getMessage()));
    }
    if (Assessment.wants(seen.build()).contains(Event.RETAINED)) {
      try {
        seen.add(CoreHeap.read(file, subject.root(), jvm.ownSettings()));
      } catch (IOException | IllegalStateException e) {
        seen.refused("what holds the heap", String.valueOf(e.getMessage()));
      }
    }
  }
}
