package io.stackweave.agent.internal.attach;

import static io.stackweave.agent.internal.attach.CannotLoadException.START_WITH_AGENT;

import io.stackweave.agent.internal.control.LinuxProcess;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What can be seen in {@code /proc} before attaching. Attaching begins with a SIGQUIT, which ends a
 * process that has no handler, and makes a JVM that cannot answer print its threads.
 */
public final class ProcessCheck {
  static final int OLDEST_JAVA = 17;

  private static final List<String> OPTION_VARIABLES =
      List.of("JAVA_TOOL_OPTIONS=", "JDK_JAVA_OPTIONS=", "_JAVA_OPTIONS=");

  private ProcessCheck() {}

  public static void requireRunning(LinuxProcess process) throws IOException {
    if (process.isStopped()) {
      throw new CannotLoadException(
          "Process " + process.pid() + " is stopped, by a signal or a debugger",
          "To let it run on: kill -CONT " + process.pid());
    }
  }

  static void requireAttachable(LinuxProcess process, Optional<JavaHome> home) throws IOException {
    String name = "Process " + process.pid();
    Optional<String> version = home.flatMap(JavaHome::version);
    if (version.isPresent()) {
      requireRecent(process.pid(), version.get());
    }
    if (home.isPresent() && home.get().lacks("java.instrument")) {
      throw FailedStarts.missingModule(process.pid(), "java.instrument");
    }
    if (process.listensForAttach()) {
      return;
    }
    List<String> options = jvmOptions(process);
    if (options.lastIndexOf("-XX:+DisableAttachMechanism")
        > options.lastIndexOf("-XX:-DisableAttachMechanism")) {
      throw new CannotLoadException(
          name + " has attaching turned off by -XX:+DisableAttachMechanism",
          "Leave that option out, or " + START_WITH_AGENT);
    }
    if (options.contains("-Xrs") || options.contains("-XX:+ReduceSignalUsage")) {
      throw new CannotLoadException(
          name
              + " runs with -Xrs, so it opens its attach socket only as it starts, and that socket"
              + " is not in its /tmp",
          "Keep cleaners of /tmp away from .java_pid* and restart it, or leave -Xrs out");
    }
    if (!process.catchesQuit().orElse(true)) {
      throw new CannotLoadException(
          name + " has no handler for SIGQUIT, so the signal that begins an attach would end it",
          "If it has only just started, try again. Otherwise leave out -Xrs, or "
              + START_WITH_AGENT);
    }
  }

  /** The version reads as {@code 17.0.2} or {@code 1.8.0_412}. */
  static void requireRecent(long pid, String version) throws CannotLoadException {
    String feature = version.replaceFirst("^(?:1\\.)?(\\d{1,4}).*", "$1");
    if (feature.matches("\\d{1,4}") && Integer.parseInt(feature) < OLDEST_JAVA) {
      throw new CannotLoadException(
          "Process " + pid + " runs Java " + feature,
          "Stackweave needs " + OLDEST_JAVA + " or later to work inside a JVM");
    }
  }

  private static List<String> jvmOptions(LinuxProcess process) {
    Stream<String> fromVariables =
        Stream.of(process.optional("environ").split("\0", -1))
            .filter(variable -> OPTION_VARIABLES.stream().anyMatch(variable::startsWith))
            .flatMap(variable -> Stream.of(variable.split("[=\\s]+", -1)));
    return Stream.concat(fromVariables, Stream.of(process.optional("cmdline").split("\0", -1)))
        .toList();
  }
}
