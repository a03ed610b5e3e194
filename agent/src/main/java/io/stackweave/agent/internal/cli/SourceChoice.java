package io.stackweave.agent.internal.cli;

import io.stackweave.CaptureOptions;
import io.stackweave.Event;
import io.stackweave.agent.internal.attach.CannotLoadException;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.output.text.Names;
import io.stackweave.internal.outside.Outside;
import io.stackweave.internal.outside.process.HangCheck;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Option;

/** Chooses between the module inside a JVM and reading it from outside. */
final class SourceChoice extends JvmChoice {
  @Option(
      names = "--outside",
      order = 90,
      description =
          "Load nothing into the JVM, and read it as a debugger would. That needs the right to"
              + " trace it. Without this flag, it is done whenever the JVM cannot take the module.")
  private boolean outside;

  @Option(
      names = "--all-lines",
      order = 95,
      description =
          "Wait for the lines and inlined functions of every native frame, however large the debug"
              + " files are. That makes a difference only where the result has a note about it.")
  private boolean allLines;

  /** What a command wants of a source. */
  interface Capturing {
    Recording from(Source source) throws IOException, InterruptedException;
  }

  /** Takes a capture from inside the JVM or, if the module cannot work there, from outside. */
  Recording capture(long pid, Path jar, Event event, Capturing capturing)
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
      Inside inside = inside(pid, jar, allLines);
      if (HangCheck.awaitsSafepoint(pid)) {
        throw new CannotLoadException(
            "Process " + pid + " cannot answer: it is waiting for a thread to stop at a safepoint",
            "The dump command names that thread");
      }
      return capturing.from(inside);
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

  /** The history of continuous mode, which only the module has. */
  Recording recent(long pid, Path jar, CaptureOptions options)
      throws IOException, InterruptedException {
    String onDisk = "If the JVM has a continuous.history-dir, read that with the convert command.";
    if (outside) {
      throw new IllegalArgumentException("--last does not work from outside. " + onDisk);
    }
    try {
      return inside(pid, jar, allLines).recent(options);
    } catch (CannotLoadException notInside) {
      throw new IOException(notInside.reason() + ".\n" + onDisk, notInside);
    }
  }

  private Recording fromOutside(long pid, Capturing capturing)
      throws IOException, InterruptedException {
    try (Outside reader = Outside.ofProcess(pid, ownSettings())) {
      return capturing.from(new FromOutside(reader, pid));
    }
  }
}
