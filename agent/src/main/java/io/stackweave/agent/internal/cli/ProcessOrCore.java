package io.stackweave.agent.internal.cli;

import io.stackweave.agent.internal.attach.RunningJvm;
import io.stackweave.agent.internal.cli.source.JvmChoice;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** What a command is aimed at, if that may be a running JVM or a core file. */
final class ProcessOrCore {
  @Parameters(
      index = "0",
      arity = "0..1",
      paramLabel = "PID|FILE",
      description = JvmChoice.PID_HELP + " Or a core file.")
  private String subject = "";

  @Option(
      names = "--root",
      paramLabel = "DIR",
      order = 91,
      description =
          "For a core file from another machine or a container: a folder with its JDK and"
              + " libraries.",
      converter = UserPaths.class)
  private @Nullable Path root;

  boolean isFile() {
    return !isNumber() && Files.exists(file());
  }

  Path file() {
    return UserPaths.of(subject);
  }

  @Nullable Path root() {
    return root;
  }

  long pid() {
    if (!isNumber() && RunningJvm.matching(subject).isEmpty()) {
      throw new IllegalArgumentException(
          "\""
              + subject
              + "\" is neither a process id nor a file, and no JVM has that name; the list command"
              + " shows the JVMs");
    }
    long pid = RunningJvm.pidOf(subject);
    if (root != null) {
      throw new IllegalArgumentException(
          "--root is for a core file; a process's libraries are found without it. For a file named "
              + subject
              + ", write ./"
              + subject);
    }
    return pid;
  }

  private boolean isNumber() {
    return subject.strip().matches("\\d*");
  }
}
