package io.stackweave.internal.outside.process;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The status file of a process or thread. It has no lines if that has ended. */
record Status(List<String> lines) {
  static Status of(long pid) {
    return read(Path.of("/proc/" + pid + "/status"));
  }

  static Status of(long pid, int tid) {
    return read(Path.of("/proc/" + pid + "/task/" + tid + "/status"));
  }

  List<String> words(String field) {
    return lines.stream()
        .filter(line -> line.startsWith(field + ":"))
        .flatMap(line -> Stream.of(line.split("\\s+", -1)).skip(1))
        .toList();
  }

  /** A field's first number, or 0. */
  long number(String field) {
    return words(field).stream().findFirst().map(Long::parseLong).orElse(0L);
  }

  /** A field that is a set of capabilities. */
  long mask(String field) {
    return words(field).stream().findFirst().map(hex -> Long.parseUnsignedLong(hex, 16)).orElse(0L);
  }

  boolean isAlive() {
    return !lines.isEmpty() && !words("State").contains("Z") && !words("State").contains("X");
  }

  boolean isStopped() {
    return words("State").contains("T");
  }

  private static Status read(Path file) {
    try {
      return new Status(Files.readAllLines(file, StandardCharsets.ISO_8859_1));
    } catch (IOException ended) {
      return new Status(List.of());
    }
  }
}
