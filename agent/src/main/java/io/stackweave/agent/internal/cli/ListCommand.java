package io.stackweave.agent.internal.cli;

import io.stackweave.agent.internal.attach.JavaHome;
import io.stackweave.agent.internal.attach.PerfData;
import io.stackweave.agent.internal.attach.ProcessCheck;
import io.stackweave.agent.internal.control.LinuxProcess;
import io.stackweave.agent.internal.control.SocketFolders;
import io.stackweave.internal.output.text.Names;
import java.io.IOException;
import java.util.Locale;
import java.util.Map;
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
    StringBuilder table = new StringBuilder(row("PID", "JAVA", "STACKWEAVE", "COMMAND"));
    for (ProcessHandle handle : ProcessHandle.allProcesses().sorted().toList()) {
      LinuxProcess process = new LinuxProcess(handle.pid());
      if (!handle.equals(ProcessHandle.current()) && isWithinReach(process)) {
        table.append(row(process));
      }
    }
    Destination.print(table.toString());
    return 0;
  }

  private static boolean isWithinReach(LinuxProcess process) {
    try {
      // The kernel's own threads have no command line.
      return process.isAccessible()
          && !process.optional("cmdline").isEmpty()
          && ProcessCheck.isJvm(process);
    } catch (IOException ended) {
      return false;
    }
  }

  private static String row(LinuxProcess process) {
    Map<String, String> published = PerfData.texts(process);
    String command = published.getOrDefault(PerfData.COMMAND, "");
    if (command.isBlank()) {
      command = ProcessHandle.of(process.pid()).flatMap(it -> it.info().commandLine()).orElse("");
    }
    return row(
        Long.toString(process.pid()),
        JavaHome.of(process, process.libraries())
            .flatMap(JavaHome::version)
            .orElse(Names.oneLine(published.getOrDefault(PerfData.VERSION, "?"))),
        process.hasProbe() ? "loaded" : "-",
        command.length() > MAX_COMMAND ? command.substring(0, MAX_COMMAND) + "..." : command);
  }

  private static String row(String pid, String java, String stackweave, String command) {
    return String.format(
        Locale.ROOT, "%7s  %-10s %-10s %s\n", pid, java, stackweave, Names.oneLine(command));
  }
}
