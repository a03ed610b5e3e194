package io.stackweave.agent.command;

import io.stackweave.agent.AgentJar;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A program for any JDK, and what a command may have left in it. */
final class PlainHost {
  private static final Path CLASSES = AgentJar.path().resolveSibling("plain-host");

  static {
    Path source = AgentJar.path().resolveSibling("test-classes/hosts/Plain.java");
    Command.of(Jdk.JDK17.tool("javac"), "--release", "8", "-d", CLASSES, source).run();
  }

  private PlainHost() {}

  static Path classes() {
    return CLASSES;
  }

  static Command on(Jdk jdk, Object... flags) {
    return jdk.java("-cp", CLASSES).with(flags).with("Plain");
  }

  static Command launcher(Object... arguments) {
    return Command.of(AgentJar.path().resolveSibling("stackweave")).with(arguments);
  }

  /** Timers, threads, hooks and files. The probe's code and its signal handler stay for good. */
  static List<String> traces(long pid) throws IOException {
    Path process = Path.of("/proc/" + pid);
    List<String> found = new ArrayList<>(hooks(process));
    Files.readAllLines(process.resolve("timers")).stream().limit(1).forEach(found::add);
    for (String tid : process.resolve("task").toFile().list()) {
      try {
        String name = Files.readString(process.resolve("task/" + tid + "/comm")).strip();
        if (name.startsWith("stackweave")) {
          found.add(name);
        }
      } catch (IOException ended) {
        // Then it is no trace.
      }
    }
    return found;
  }

  /** What a command has put in a JVM's /tmp. The names have either's process id. */
  static List<String> files(long host, long command) {
    return Stream.of(Path.of("/proc/" + host + "/root/tmp").toFile().list())
        .filter(
            name ->
                name.equals(".attach_pid" + host)
                    || name.matches(
                        "(libstackweave-guest-|\\.stackweave-link\\.)" + command + "-.*"))
        .toList();
  }

  /** The libraries whose data points into the probe's code. */
  private static List<String> hooks(Path process) throws IOException {
    List<String[]> mappings =
        Files.readAllLines(process.resolve("maps")).stream()
            .map(line -> line.split("[- ]", 3))
            .toList();
    List<String> hooked = new ArrayList<>();
    try (RandomAccessFile memory = new RandomAccessFile(process.resolve("mem").toFile(), "r")) {
      for (String[] probe : mappings) {
        for (String[] data : mappings) {
          if (probe[2].matches("r-xp.*/libstackweave.*")
              && data[2].matches("rw?-+p (?!0+ ).*/lib(jvm|java|nio)\\.so")
              && pointsInto(memory, data, address(probe[0]), address(probe[1]))) {
            hooked.add(data[2]);
          }
        }
      }
    }
    return hooked;
  }

  private static boolean pointsInto(RandomAccessFile memory, String[] data, long start, long end)
      throws IOException {
    byte[] bytes = new byte[(int) (address(data[1]) - address(data[0]))];
    memory.seek(address(data[0]));
    memory.readFully(bytes);
    LongBuffer words = ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder()).asLongBuffer();
    while (words.hasRemaining()) {
      long word = words.get();
      if (word >= start && word < end) {
        return true;
      }
    }
    return false;
  }

  private static long address(String hex) {
    return Long.parseUnsignedLong(hex, 16);
  }
}
