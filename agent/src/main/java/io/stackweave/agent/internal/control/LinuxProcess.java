package io.stackweave.agent.internal.control;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** A process, as {@code /proc} shows it. It may be in a container. */
public record LinuxProcess(long pid) {
  private static final int SIGQUIT = 3;
  private static final int START_TIME_AFTER_NAME = 19;

  public static LinuxProcess self() throws IOException {
    return new LinuxProcess(
        Long.parseLong(Files.readSymbolicLink(Path.of("/proc/self")).toString()));
  }

  /** False also for a thread's id, and for a process that has ended and not been waited for. */
  public boolean exists() {
    try {
      return status("Tgid").stream().allMatch(Long.toString(pid)::equals)
          && !status("State").contains("Z");
    } catch (IOException ended) {
      return false;
    }
  }

  /** Whether a signal such as SIGSTOP, or a debugger, holds it. */
  public boolean isStopped() throws IOException {
    List<String> state = status("State");
    return state.contains("T") || state.contains("t");
  }

  /** The effective user id. */
  public int uid() throws IOException {
    return effective("Uid", "unix:uid");
  }

  public int gid() throws IOException {
    return effective("Gid", "unix:gid");
  }

  /** Whether this user may talk to it. */
  public boolean isAccessible() throws IOException {
    return self().uid() == 0 || self().uid() == uid();
  }

  /** Whether it has a handler for SIGQUIT; empty if the kernel does not tell, as under gVisor. */
  public Optional<Boolean> catchesQuit() throws IOException {
    return status("SigCgt").stream()
        .filter(mask -> mask.matches("\\p{XDigit}{1,16}"))
        .map(mask -> (Long.parseUnsignedLong(mask, 16) >> (SIGQUIT - 1) & 1) != 0)
        .findFirst();
  }

  /** The paths of the shared libraries that it has mapped; none if this user may not know. */
  public List<String> libraries() {
    return optional("maps")
        .lines()
        .filter(line -> line.contains(" r-x") && line.contains("/"))
        .map(line -> line.substring(line.indexOf('/')).replace(" (deleted)", ""))
        .toList();
  }

  /** Whether it has mapped the probe, of any version. */
  public boolean hasProbe() {
    return libraries().stream().anyMatch(path -> path.contains("/libstackweave-"));
  }

  /** The kernel keeps 15 bytes of a thread's name. */
  public boolean hasThread(String name) {
    return Stream.of(Objects.requireNonNullElse(file("task").toFile().list(), new String[0]))
        .anyMatch(tid -> optional("task/" + tid + "/comm").strip().equals(name));
  }

  /** The device and the folder on it that it has at or above a path. Any user may ask. */
  public String mountOf(String path) {
    // A line has an id, its parent's, the device, the folder, and where that is mounted.
    return optional("mountinfo")
        .lines()
        .map(line -> line.split(" ", -1))
        .filter(
            words -> words.length > 4 && (path + "/").startsWith(words[4].replaceFirst("/?$", "/")))
        .reduce((earlier, later) -> later[4].length() >= earlier[4].length() ? later : earlier)
        .map(words -> String.join(" ", words[2], words[3], words[4]))
        .orElse("");
  }

  /** Where this process finds the file that that one knows by an absolute path. */
  public Path resolve(String path) {
    return Files.isReadable(file("root")) ? Path.of(file("root") + path) : Path.of(path);
  }

  /** A file of its folder in {@code /proc}; empty if it is missing or this user may not read it. */
  public String optional(String name) {
    try {
      return read(name);
    } catch (IOException endedOrForbidden) {
      return "";
    }
  }

  public Path file(String name) {
    return Path.of("/proc", Long.toString(pid), name);
  }

  /** Its id in its own namespace. */
  public String ownPid() throws IOException {
    List<String> ids = status("NSpid");
    return ids.isEmpty() ? Long.toString(pid) : ids.get(ids.size() - 1);
  }

  /** In clock ticks since the machine started. With the id, it names the process for good. */
  String startTime() throws IOException {
    String stat = read("stat");
    return stat.substring(stat.lastIndexOf(") ") + 2).split(" ", -1)[START_TIME_AFTER_NAME];
  }

  private int effective(String field, String attribute) throws IOException {
    List<String> ids = status(field);
    return ids.size() > 1
        ? Integer.parseUnsignedInt(ids.get(1))
        : (int) Files.getAttribute(file(""), attribute);
  }

  /** The words of a field; none if the kernel leaves it out. */
  private List<String> status(String field) throws IOException {
    List<String> words = new ArrayList<>();
    for (String line : read("status").split("\n", -1)) {
      if (line.startsWith(field + ":")) {
        words.addAll(List.of(line.substring(field.length() + 1).replace('\t', ' ').split(" ", -1)));
      }
    }
    words.removeAll(List.of(""));
    return words;
  }

  /** Not through a channel, which would need direct memory. */
  private String read(String name) throws IOException {
    try (InputStream in = new FileInputStream(file(name).toFile())) {
      return new String(in.readNBytes(Integer.MAX_VALUE), StandardCharsets.ISO_8859_1);
    }
  }
}
