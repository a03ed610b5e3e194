package io.stackweave.agent.internal.cli;

import io.stackweave.agent.internal.control.LinuxProcess;
import io.stackweave.internal.output.text.Names;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;

@Command(name = "list", description = "Lists the JVMs that this user can reach.")
final class ListCommand implements Callable<Integer> {
  private static final int MAX_COMMAND = 200;
  private static final Pattern VERSION = Pattern.compile("JAVA_VERSION=\"([\\w.]+)");

  /** Reads {@code /proc}, which also finds JVMs in containers and those with no counters file. */
  @Override
  public Integer call() throws IOException {
    Map<String, String> commands =
        ModuleLayer.boot().findModule("jdk.attach").isPresent() ? Attacher.commands() : Map.of();
    StringBuilder table = new StringBuilder(row("PID", "JAVA", "STACKWEAVE", "COMMAND"));
    for (ProcessHandle handle : ProcessHandle.allProcesses().sorted().toList()) {
      LinuxProcess process = new LinuxProcess(handle.pid());
      List<String> libraries = process.libraries();
      Optional<String> libjvm = libjvm(libraries);
      String pid = Long.toString(handle.pid());
      if ((libjvm.isPresent() || commands.containsKey(pid))
          && !handle.equals(ProcessHandle.current())) {
        String command = commands.getOrDefault(pid, "");
        if (command.isBlank() || command.equals(pid)) {
          command = handle.info().commandLine().orElse("");
        }
        table.append(
            row(
                pid,
                libjvm.flatMap(path -> version(process, path)).orElse("?"),
                libraries.stream().anyMatch(ListCommand::isProbe) ? "loaded" : "-",
                command.length() > MAX_COMMAND
                    ? command.substring(0, MAX_COMMAND) + "..."
                    : command));
      }
    }
    Destination.print(table.toString());
    return 0;
  }

  static Optional<String> libjvm(List<String> libraries) {
    return libraries.stream().filter(path -> path.endsWith("/libjvm.so")).findFirst();
  }

  private static boolean isProbe(String path) {
    return path.substring(path.lastIndexOf('/')).contains("stackweave");
  }

  /** The library is {@code lib/server/libjvm.so} in a Java home, which has a release file. */
  private static Optional<String> version(LinuxProcess process, String libjvm) {
    Path release = process.resolve(Path.of(libjvm, "../../../release").normalize().toString());
    try {
      Matcher version = VERSION.matcher(Files.readString(release));
      return version.find() ? Optional.of(version.group(1)) : Optional.empty();
    } catch (IOException otherLayout) {
      return Optional.empty();
    }
  }

  private static String row(String pid, String java, String stackweave, String command) {
    return String.format(
        Locale.ROOT, "%7s  %-10s %-10s %s\n", pid, java, stackweave, Names.oneLine(command));
  }
}
