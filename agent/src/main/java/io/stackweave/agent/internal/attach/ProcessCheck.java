package io.stackweave.agent.internal.attach;

import static io.stackweave.agent.internal.attach.CannotLoadException.START_WITH_AGENT;

import io.stackweave.agent.internal.control.LinuxProcess;
import io.stackweave.internal.target.CLibrary;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * What can be seen in {@code /proc} before attaching. Attaching begins with a SIGQUIT, which ends a
 * process that has no handler, and makes a JVM that cannot answer print its threads.
 */
public final class ProcessCheck {
  static final int OLDEST_JAVA = 17;

  private ProcessCheck() {}

  public static void requireRunning(LinuxProcess process) throws IOException {
    if (process.isStopped()) {
      throw new CannotLoadException(
          "Process " + process.pid() + " is stopped, by a signal or a debugger",
          "To let it run on: kill -CONT " + process.pid());
    }
  }

  /** Whether it is a JVM, which can be told even of a process whose maps this user may not read. */
  public static boolean isJvm(LinuxProcess process) {
    List<String> libraries = process.libraries();
    return libraries.isEmpty()
        ? process.hasThread("Signal Dispatch") || !PerfData.texts(process).isEmpty()
        : JavaHome.of(process, libraries).isPresent();
  }

  static void requireHotSpot(LinuxProcess process) throws IOException {
    String name = "Process " + process.pid();
    if (!isJvm(process)) {
      throw new IOException(name + " is not a JVM; the list command shows the JVMs");
    }
    if (process.libraries().stream().anyMatch(path -> path.contains("/libj9vm"))) {
      throw new IOException(name + " runs OpenJ9, and Stackweave needs HotSpot");
    }
    if (CLibrary.isMusl(process.optional("maps").lines().toList())) {
      throw new CannotLoadException(
          name + " runs on musl, as on Alpine",
          "Use an image that has glibc, such as Debian or Ubuntu");
    }
  }

  static void requireRuntimeForModule(LinuxProcess process) throws CannotLoadException {
    Optional<JavaHome> home = JavaHome.of(process, process.libraries());
    Optional<String> version = home.flatMap(JavaHome::version);
    if (version.isPresent()) {
      requireRecent(process.pid(), version.get());
    }
    if (home.isPresent() && home.get().lacks("java.instrument")) {
      throw FailedStarts.missingModule(process.pid(), "java.instrument");
    }
  }

  /** For a JVM whose attach socket is not there. */
  static void requireAnswerToSignal(LinuxProcess process) throws IOException {
    String name = "Process " + process.pid();
    LaunchOptions launch = LaunchOptions.of(process);
    if (launch.turnsOn("DisableAttachMechanism")
        || PerfData.texts(process).getOrDefault(PerfData.CAPABILITIES, "").startsWith("0")) {
      throw new CannotLoadException(
          name + " has attaching turned off by -XX:+DisableAttachMechanism",
          "Leave that option out, or " + START_WITH_AGENT);
    }
    if (launch.options().contains("-Xrs") || launch.turnsOn("ReduceSignalUsage")) {
      throw new CannotLoadException(
          name
              + " runs with -Xrs, so it opens its attach socket only as it starts, and that socket"
              + " is not in its /tmp",
          "Keep cleaners of /tmp away from .java_pid* and restart it, or leave -Xrs out");
    }
    // A later JDK makes a new socket.
    boolean isJava8 =
        JavaHome.of(process, process.libraries())
            .flatMap(JavaHome::version)
            .orElse("")
            .startsWith("1.");
    if (isJava8 && process.hasThread("Attach Listener")) {
      throw new CannotLoadException(
          name + " has lost its attach socket, and Java 8 cannot make a new one",
          "Keep cleaners of /tmp away from .java_pid*, and restart it");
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
          "Stackweave needs " + OLDEST_JAVA + " or later for its MBeans");
    }
  }
}
