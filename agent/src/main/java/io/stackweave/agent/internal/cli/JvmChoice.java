package io.stackweave.agent.internal.cli;

import io.stackweave.agent.internal.attach.CannotLoadException;
import io.stackweave.agent.internal.control.LinuxProcess;
import io.stackweave.agent.internal.control.SocketFolders;
import io.stackweave.internal.definitions.Recording;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The JVM that a command is aimed at, and the choice of how to read it. */
final class JvmChoice {
  @Parameters(
      index = "0",
      paramLabel = "PID",
      description = "The JVM's process id, as the list command shows it.")
  private long pid;

  @Option(
      names = "--settings",
      paramLabel = "NAME=VALUE,...",
      order = 100,
      description =
          "Settings for Stackweave inside the JVM, as in native-dir=/opt/stackweave. They count"
              + " only if this command is the one that loads it.")
  private String settings = "";

  /** What a command wants of a source. */
  interface Capturing {
    Recording from(Source source) throws IOException, InterruptedException;
  }

  /** Takes a capture from inside the JVM or, if the module cannot work there, from outside. */
  Recording capture(Path jar, Capturing capturing) throws IOException, InterruptedException {
    try {
      return capturing.from(inside(jar));
    } catch (CannotLoadException e) {
      return capturing.from(outside(e));
    }
  }

  /** For what only the module can answer. Nothing is loaded until it is asked something. */
  Inside inside(Path jar) throws IOException {
    SocketFolders.removeStale();
    LinuxProcess process = new LinuxProcess(pid);
    if (!process.exists()) {
      throw new IOException("There is no process " + pid + "; the list command shows the JVMs");
    }
    if (!process.isAccessible()) {
      throw new IOException(
          "Process " + pid + " belongs to another user; run the command as that user or as root");
    }
    return new Inside(process, jar, settings);
  }

  private Source outside(CannotLoadException whyNotInside) throws IOException {
    throw whyNotInside;
  }
}
