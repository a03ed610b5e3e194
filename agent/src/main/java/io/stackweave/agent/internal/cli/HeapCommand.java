package io.stackweave.agent.internal.cli;

import io.stackweave.CaptureOptions;
import io.stackweave.Event;
import io.stackweave.agent.internal.attach.CannotLoadException;
import io.stackweave.agent.internal.attach.HeapDump;
import io.stackweave.agent.internal.cli.source.SourceChoice;
import io.stackweave.agent.internal.control.LinuxProcess;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.heap.copy.NoCopyException;
import io.stackweave.internal.heap.hprof.Hprof;
import io.stackweave.internal.output.heap.HeapSummary;
import io.stackweave.internal.output.text.Names;
import io.stackweave.internal.outside.CoreHeap;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "heap",
    description =
        "Shows what holds the Java heap: in a running JVM, with a pause of milliseconds, in a core"
            + " file, or in a heap dump.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class HeapCommand implements Callable<Integer> {
  @ParentCommand private Main main;
  @Mixin private ProcessOrCore subject;
  @Mixin private SourceChoice jvm;

  @Option(
      names = "--allow-pause",
      description =
          "If no frozen copy of the JVM can be made, take a heap dump, and delete it afterwards."
              + " That stops the application for seconds.")
  private boolean allowPause;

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

  @Mixin private AppOption app;

  @Override
  public Integer call() throws Exception {
    Destination destination = Destination.of(output, format).with(app.option());
    Recording recording = subject.isFile() ? ofFile(subject.file()) : ofProcess(subject.pid());
    destination.write(recording);
    if (destination.file() != null) {
      HeapSummary.of(recording).ifPresent(summary -> System.err.println(summary.lead() + "."));
    }
    return 0;
  }

  private Recording ofFile(Path file) throws IOException {
    if (!Files.isRegularFile(file)) {
      throw new IllegalArgumentException(
          file + " is no plain file; give a heap dump or a core file");
    }
    if (Hprof.isDump(file)) {
      return Hprof.read(file);
    }
    try (InputStream in = Files.newInputStream(file)) {
      if (!new String(in.readNBytes(4), StandardCharsets.ISO_8859_1).equals("\177ELF")) {
        throw new IOException(
            file
                + " is neither a heap dump nor a core file. Unpack a packed core first; for a saved"
                + " capture, use the convert command.");
      }
    }
    return CoreHeap.read(file, subject.root(), jvm.ownSettings());
  }

  private Recording ofProcess(long pid) throws IOException, InterruptedException {
    CaptureOptions options = CaptureOptions.of(Event.RETAINED);
    try {
      return jvm.capture(pid, main.jar, Event.RETAINED, source -> source.profile(options));
    } catch (IllegalStateException | IOException e) {
      Optional<String> reason =
          e.getCause() instanceof CannotLoadException noProbe
              ? Optional.of(noProbe.reason())
              : NoCopyException.reasonIn(e);
      if (!allowPause || reason.isEmpty()) {
        throw e;
      }
      System.err.println(Names.oneLine(reason.get()) + "; taking a heap dump.");
      return HeapDump.read(new LinuxProcess(pid));
    }
  }
}
