package io.stackweave.internal.threads;

import io.stackweave.internal.arch.all.Architectures;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Optional;

/** Reads {@code /proc/self/task}. A thread may end at any moment, so every answer may be absent. */
public final class TaskFiles {
  private static final int ARGUMENTS = 6;

  private TaskFiles() {}

  /** The kernel's name for a live thread of this process. */
  static Optional<String> name(int tid) {
    return read(tid, "comm").map(String::strip);
  }

  /** Empty if the thread has woken. */
  static String blockedState(int tid) {
    String stat = read(tid, "stat").orElse("");
    int at = stat.lastIndexOf(") ");
    return switch (at < 0 ? '?' : stat.charAt(at + 2)) {
      case 'S' -> "sleeping";
      case 'D' -> "disk sleep";
      case 'T', 't' -> "stopped";
      default -> "";
    };
  }

  static Optional<SystemCall> systemCall(int tid) {
    String[] words = read(tid, "syscall").orElse("").strip().split(" ", -1);
    if (words.length != ARGUMENTS + 3) {
      return Optional.empty();
    }
    long[] values =
        Arrays.stream(words, 1, words.length)
            .mapToLong(word -> Long.parseUnsignedLong(word.substring("0x".length()), 16))
            .toArray();
    return Optional.of(
        new SystemCall(
            Architectures.ofThisProcess(),
            Integer.parseInt(words[0]),
            Arrays.copyOf(values, ARGUMENTS),
            values[ARGUMENTS],
            values[ARGUMENTS + 1]));
  }

  public static Optional<String> read(int tid, String file) {
    try (InputStream in = new FileInputStream("/proc/self/task/" + tid + "/" + file)) {
      return Optional.of(new String(in.readNBytes(1024), StandardCharsets.UTF_8));
    } catch (IOException ended) {
      return Optional.empty();
    }
  }
}
