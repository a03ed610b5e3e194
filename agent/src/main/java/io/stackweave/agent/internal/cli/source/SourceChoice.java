package io.stackweave.agent.internal.cli.source;

import io.stackweave.CaptureOptions;
import io.stackweave.Event;
import io.stackweave.Settings;
import io.stackweave.agent.internal.attach.CannotLoadException;
import io.stackweave.agent.internal.attach.LaunchOptions;
import io.stackweave.agent.internal.attach.ProbeLoader;
import io.stackweave.agent.internal.attach.ProcessCheck;
import io.stackweave.agent.internal.control.LinuxProcess;
import io.stackweave.agent.internal.control.SocketFolders;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.output.text.Names;
import io.stackweave.internal.outside.Outside;
import io.stackweave.internal.outside.process.HangCheck;
import io.stackweave.internal.probe.SocketLink;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** Chooses between the probe in a JVM and reading it from outside. */
public final class SourceChoice extends JvmChoice {
  @Option(
      names = "--outside",
      order = 90,
      description =
          "Load nothing into the JVM, and read it as a debugger would. That needs the right to"
              + " trace it. Without this flag, it is done whenever the JVM cannot take the probe.")
  private boolean outside;

  @Option(
      names = "--all-lines",
      order = 95,
      description =
          "Wait for the lines and inlined functions of every native frame, however large the debug"
              + " files are. That makes a difference only where the result has a note about it.")
  private boolean allLines;

  /** What a command wants of a source. */
  public interface Capturing<T> {
    T from(Source source) throws IOException, InterruptedException;
  }

  /** Takes a capture through the probe or, if that cannot work in the JVM, from outside. */
  public <T> T capture(long pid, Path jar, Event event, Capturing<T> capturing)
      throws IOException, InterruptedException {
    boolean worksOutside = event == Event.SNAPSHOT || Outside.canProfile(event);
    if (outside) {
      if (!worksOutside) {
        throw new IllegalArgumentException(
            "From outside, only cpu and wall can be profiled; leave out --outside for " + event);
      }
      return fromOutside(existing(pid).pid(), capturing);
    }
    try {
      ModuleClient module = module(pid, jar);
      ProcessCheck.requireRunning(module.process());
      if (HangCheck.awaitsSafepoint(pid)) {
        throw new CannotLoadException(
            "Process " + pid + " cannot answer: it is waiting for a thread to stop at a safepoint",
            "The dump command names that thread");
      }
      Settings settings = settingsFor(module.process());
      try (Probed jvm = new Probed(link(module, settings), settings, allLines)) {
        return capturing.from(jvm);
      }
    } catch (CannotLoadException notInside) {
      if (!worksOutside) {
        throw new IOException(
            notInside.getMessage() + "\nOnly cpu and wall can be profiled from outside.",
            notInside);
      }
      System.err.println(Names.oneLine(notInside.reason()) + "; reading it from outside.");
      try {
        return fromOutside(pid, capturing);
      } catch (IOException | IllegalStateException notOutside) {
        String cure = notInside.cure().isEmpty() ? "" : "\nTo work inside it: " + notInside.cure();
        throw new IOException(notOutside.getMessage() + cure, notOutside);
      }
    }
  }

  /** Loads the probe and starts no engine, for a command that only reads the JVM's memory. */
  public static SocketLink probe(long pid, Path jar) throws IOException, InterruptedException {
    SourceChoice plain = new SourceChoice();
    ModuleClient module = plain.module(pid, jar);
    ProcessCheck.requireRunning(module.process());
    return link(module, plain.settingsFor(module.process()));
  }

  /** The history of continuous mode, which only the module has. */
  public Recording recent(long pid, Path jar, CaptureOptions options)
      throws IOException, InterruptedException {
    String onDisk = "If the JVM has a continuous.history-dir, read that with the convert command.";
    if (outside) {
      throw new IllegalArgumentException("--last does not work from outside. " + onDisk);
    }
    try {
      ModuleClient module = module(pid, jar);
      if (module.settings().isBlank() && !module.process().hasThread("stackweave-walk")) {
        throw new CannotLoadException(
            "Continuous mode is off in process "
                + pid
                + ", so it has kept no samples. To start it: attach "
                + pid
                + " --settings continuous.enabled",
            "");
      }
      return module.recent(options);
    } catch (CannotLoadException notInside) {
      throw new IOException(notInside.reason() + ".\n" + onDisk, notInside);
    }
  }

  /** A module that listens spares the JVM an attach, and works where attaching is turned off. */
  private static SocketLink link(ModuleClient module, Settings settings)
      throws IOException, InterruptedException {
    ProbeLoader loader = new ProbeLoader(module.process());
    if (!module.settings().isBlank()) {
      module.status();
    }
    if (SocketFolders.socketsOf(module.process()).isEmpty()) {
      return loader.byAttaching(settings);
    }
    try {
      return loader.through(new ModuleClient(module.process(), module.jar(), "")::listenAt);
    } catch (CannotLoadException | IllegalStateException refused) {
      // The probe needs far less than the module, and none of the heap.
      return loader.byAttaching(settings);
    }
  }

  /**
   * What the JVM was told about its stacks and its files counts, unless this command is told too.
   */
  private Settings settingsFor(LinuxProcess process) {
    Settings theirs = LaunchOptions.of(process).settings();
    Settings settings = ownSettings();
    for (String name : List.of("stack-limit", "ring-size", "native-dir", "symbols.path")) {
      if (settings.text(name).isEmpty() && theirs.text(name).isPresent()) {
        String value = theirs.text(name).orElseThrow();
        settings =
            settings.with(name, name.equals("symbols.path") ? located(value, process) : value);
      }
    }
    return settings;
  }

  private static String located(String folders, LinuxProcess process) {
    return Stream.of(folders.split("[:,\\r\\n]", -1))
        .map(String::strip)
        .filter(folder -> !folder.isEmpty())
        .map(
            folder ->
                folder.startsWith("/")
                    ? process.resolve(folder)
                    : process.file("cwd").resolve(folder))
        .map(Path::toString)
        .collect(Collectors.joining(":"));
  }

  private <T> T fromOutside(long pid, Capturing<T> capturing)
      throws IOException, InterruptedException {
    try (Outside reader = Outside.ofProcess(pid, ownSettings())) {
      return capturing.from(new FromOutside(reader, pid));
    }
  }
}
