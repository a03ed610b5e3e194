package io.stackweave.agent.internal.attach;

import io.stackweave.agent.internal.control.LinuxProcess;
import io.stackweave.internal.heap.copy.FrozenCopy;
import io.stackweave.internal.output.text.Names;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A JVM that this user can reach.
 *
 * @param command its main class or jar with the arguments, or else its whole command line
 * @param main that class or jar
 */
public record RunningJvm(LinuxProcess process, String version, String command, String main) {
  private static final Set<String> TAKE_A_WORD =
      Set.of(
          "-cp",
          "-classpath",
          "--class-path",
          "-p",
          "--module-path",
          "--add-modules",
          "--add-opens",
          "--add-exports");
  private static final int MAX_COMMAND = 200;

  /** Reads {@code /proc}, which also finds JVMs in containers and those with no counters file. */
  public static List<RunningJvm> all() {
    return ProcessHandle.allProcesses()
        .filter(handle -> !handle.equals(ProcessHandle.current()))
        .sorted()
        .map(handle -> new LinuxProcess(handle.pid()))
        .filter(RunningJvm::isWithinReach)
        .map(RunningJvm::of)
        .toList();
  }

  /** The process that a user means by an id, by a name, or by nothing if there is only one JVM. */
  public static long pidOf(String typed) {
    String name = typed.strip();
    if (name.matches("\\d{1,18}")) {
      return Long.parseLong(name);
    }
    List<RunningJvm> matching = matching(name);
    if (matching.size() == 1) {
      return matching.get(0).process.pid();
    }
    String which = name.isEmpty() ? "" : " with the name \"" + name + "\"";
    throw new IllegalArgumentException(
        matching.isEmpty()
            ? "There is no JVM" + which + " that this user can reach; the list command shows them"
            : "There are several JVMs" + which + "; give the id of one:\n" + table(matching));
  }

  /** All of them for a blank name. Other commands of Stackweave are never meant. */
  public static List<RunningJvm> matching(String name) {
    return all().stream()
        .filter(jvm -> !jvm.isNamed("stackweave-agent"))
        .filter(jvm -> name.isBlank() || jvm.isNamed(name.strip()))
        .toList();
  }

  public static String table(List<RunningJvm> jvms) {
    return row("PID", "JAVA", "STACKWEAVE", "COMMAND")
        + jvms.stream().map(RunningJvm::row).collect(Collectors.joining());
  }

  /** A class goes by its full or its simple name, and a jar with or without its version. */
  boolean isNamed(String name) {
    String file = main.substring(main.lastIndexOf('/') + 1);
    List<String> names =
        file.matches(".*\\.(jar|war|java)")
            ? List.of(
                file, file.replaceFirst("\\.\\w+$", ""), file.replaceFirst("(-\\d.*)?\\.\\w+$", ""))
            : List.of(file, file.substring(file.lastIndexOf('.') + 1));
    return main.equals(name) || names.stream().anyMatch(name::equalsIgnoreCase);
  }

  private static boolean isWithinReach(LinuxProcess process) {
    try {
      // The kernel's own threads have no command line.
      return process.isAccessible()
          && !process.optional("cmdline").isEmpty()
          && !process.optional("comm").strip().equals(FrozenCopy.NAME)
          && ProcessCheck.isJvm(process);
    } catch (IOException ended) {
      return false;
    }
  }

  private static RunningJvm of(LinuxProcess process) {
    Map<String, String> published = PerfData.texts(process);
    List<String> words = List.of(process.optional("cmdline").split("\0"));
    String command = published.getOrDefault(PerfData.COMMAND, "");
    return new RunningJvm(
        process,
        JavaHome.of(process, process.libraries())
            .flatMap(JavaHome::version)
            .orElse(published.getOrDefault(PerfData.VERSION, "?")),
        command.isBlank() ? String.join(" ", words) : command,
        command.isBlank() ? mainAmong(words) : command.split(" ", 2)[0]);
  }

  static String mainAmong(List<String> words) {
    return IntStream.range(1, words.size())
        .filter(i -> !words.get(i).matches("[-@].*") && !TAKE_A_WORD.contains(words.get(i - 1)))
        .mapToObj(words::get)
        .findFirst()
        .orElse("");
  }

  private String row() {
    return row(
        Long.toString(process.pid()),
        Names.oneLine(version),
        process.hasProbe() ? "loaded" : "-",
        command.length() > MAX_COMMAND ? command.substring(0, MAX_COMMAND) + "..." : command);
  }

  private static String row(String pid, String java, String stackweave, String command) {
    return String.format(
        Locale.ROOT, "%7s  %-10s %-10s %s\n", pid, java, stackweave, Names.oneLine(command));
  }
}
