package io.stackweave.agent.internal.cli;

import io.stackweave.agent.internal.attach.Attacher;
import io.stackweave.agent.internal.attach.JavaHome;
import io.stackweave.agent.internal.control.LinuxProcess;
import io.stackweave.agent.internal.control.SocketFolders;
import io.stackweave.internal.output.text.Names;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

@Command(
    name = "list",
    description = "Lists the JVMs that this user can profile, with their process ids.")
final class ListCommand implements Callable<Integer> {
  private static final int MAX_COMMAND = 200;

  /** Reads {@code /proc}, which also finds JVMs in containers and those with no counters file. */
  @Override
  public Integer call() throws IOException {
    SocketFolders.removeStale();
    Map<String, String> commands =
        ModuleLayer.boot().findModule("jdk.attach").isPresent() ? Attacher.commands() : Map.of();
    StringBuilder table = new StringBuilder(row("PID", "JAVA", "STACKWEAVE", "COMMAND"));
    for (ProcessHandle handle : ProcessHandle.allProcesses().sorted().toList()) {
      LinuxProcess process = new LinuxProcess(handle.pid());
      List<String> libraries = process.libraries();
      Optional<JavaHome> home = JavaHome.of(process, libraries);
      String pid = Long.toString(handle.pid());
      if ((home.isPresent() || commands.containsKey(pid))
          && !handle.equals(ProcessHandle.current())) {
        String command = commands.getOrDefault(pid, "");
        if (command.isBlank() || command.equals(pid)) {
          command = handle.info().commandLine().orElse("");
        }
        table.append(
            row(
                pid,
                home.flatMap(JavaHome::version).orElse("?"),
                libraries.stream().anyMatch(ListCommand::isProbe) ? "loaded" : "-",
                command.length() > MAX_COMMAND
                    ? command.substring(0, MAX_COMMAND) + "..."
                    : command));
      }
    }
    Destination.print(table.toString());
    return 0;
  }

  private static boolean isProbe(String path) {
    return path.substring(path.lastIndexOf('/')).contains("stackweave");
  }

  private static String row(String pid, String java, String stackweave, String command) {
    return String.format(
        Locale.ROOT, "%7s  %-10s %-10s %s\n", pid, java, stackweave, Names.oneLine(command));
  }
}
