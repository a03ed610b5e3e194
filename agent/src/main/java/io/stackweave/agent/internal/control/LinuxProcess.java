package io.stackweave.agent.internal.control;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A process, as {@code /proc} shows it. It may be in a container. */
public record LinuxProcess(long pid) {
  private static final int SIGQUIT = 3;

  static LinuxProcess self() {
    return new LinuxProcess(ProcessHandle.current().pid());
  }

  /** False also for a thread's id, and for a process that has ended and not been waited for. */
  public boolean exists() {
    try {
      return status("Tgid").get(0).equals(Long.toString(pid)) && !status("State").contains("Z");
    } catch (IOException ended) {
      return false;
    }
  }

  /** The effective user id. */
  public int uid() throws IOException {
    return Integer.parseUnsignedInt(status("Uid").get(1));
  }

  /** Whether this user may talk to it. */
  public boolean isAccessible() throws IOException {
    return self().uid() == 0 || self().uid() == uid();
  }

  /** Attaching sends SIGQUIT, which ends a process that has no handler and is not listening. */
  public boolean survivesAttach() throws IOException {
    long caught = Long.parseUnsignedLong(status("SigCgt").get(0), 16);
    return (caught >> (SIGQUIT - 1) & 1) != 0 || Files.exists(resolve("/tmp/.java_pid" + ownPid()));
  }

  /** The paths of the shared libraries that it has mapped; none if this user may not know. */
  public List<String> libraries() {
    try (Stream<String> maps = Files.lines(file("maps"), StandardCharsets.ISO_8859_1)) {
      return maps.filter(line -> line.contains(" r-x") && line.contains("/"))
          .map(line -> line.substring(line.indexOf('/')).replace(" (deleted)", ""))
          .toList();
    } catch (IOException | UncheckedIOException endedOrForbidden) {
      return List.of();
    }
  }

  /** Where this process finds the file that that one knows by an absolute path. */
  public Path resolve(String path) {
    return Files.isReadable(file("root")) ? Path.of(file("root") + path) : Path.of(path);
  }

  /** Its id in its own namespace. */
  String ownPid() throws IOException {
    List<String> ids = status("NSpid");
    return ids.isEmpty() ? Long.toString(pid) : ids.get(ids.size() - 1);
  }

  Path file(String name) {
    return Path.of("/proc", Long.toString(pid), name);
  }

  private List<String> status(String field) throws IOException {
    return Files.readAllLines(file("status"), StandardCharsets.ISO_8859_1).stream()
        .filter(line -> line.startsWith(field + ":"))
        .flatMap(line -> Stream.of(line.split("\\s+", -1)).skip(1))
        .toList();
  }
}
