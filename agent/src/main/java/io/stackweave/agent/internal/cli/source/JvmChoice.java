package io.stackweave.agent.internal.cli.source;

import io.stackweave.Settings;
import io.stackweave.agent.internal.control.LinuxProcess;
import io.stackweave.agent.internal.control.SocketFolders;
import io.stackweave.agent.internal.options.AgentOptions;
import io.stackweave.internal.probe.Probe;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Option;

/** How a command reaches the JVM that it is aimed at. */
public class JvmChoice {
  public static final String PID_HELP =
      "The JVM's process id, or the name of its main class or jar, as the list command shows them."
          + " With only one JVM it may be left out.";

  @Option(
      names = "--settings",
      paramLabel = "NAME=VALUE,...",
      order = 100,
      description =
          "Settings for Stackweave, as in native-dir=/opt/stackweave. They also load it into the"
              + " JVM, as the attach command does.")
  private String settings = "";

  /** For what only the module can answer. Nothing is loaded until it is asked something. */
  public ModuleClient module(long pid, Path jar) throws IOException {
    SocketFolders.removeStale();
    LinuxProcess process = existing(pid);
    if (!process.isAccessible()) {
      throw new IOException(
          "Process " + pid + " belongs to another user; run the command as that user or as root");
    }
    // Attaching makes a few calls through JNA, which this also finds a folder for.
    Probe.load(Settings.fromEnvironment());
    return new ModuleClient(process, jar, settings);
  }

  /** For when this command does the work itself. */
  public Settings ownSettings() {
    AgentOptions options = AgentOptions.parse(settings);
    if (!options.problems().isEmpty()) {
      throw new IllegalArgumentException("In --settings, " + options.problems().get(0));
    }
    return Settings.fromEnvironment().with(options.values());
  }

  static LinuxProcess existing(long pid) throws IOException {
    LinuxProcess process = new LinuxProcess(pid);
    if (!process.exists()) {
      throw new IOException("There is no process " + pid + "; the list command shows the JVMs");
    }
    return process;
  }
}
