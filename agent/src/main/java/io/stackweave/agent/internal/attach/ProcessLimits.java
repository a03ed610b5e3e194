package io.stackweave.agent.internal.attach;

import io.stackweave.agent.internal.control.LinuxProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What the kernel's limits leave a process. Each answer is empty if there is none or it is hidden.
 */
final class ProcessLimits {
  private final LinuxProcess process;
  private final Path cgroups;

  ProcessLimits(LinuxProcess process, Path cgroups) {
    this.process = process;
    this.cgroups = cgroups;
  }

  OptionalLong freeDescriptors() {
    String[] open = process.file("fd").toFile().list();
    OptionalLong limit = number(process.optional("limits"), "Max open files\\s+");
    return open == null ? OptionalLong.empty() : less(limit, OptionalLong.of(open.length));
  }

  OptionalLong freeThreads() {
    return least(
        "pids", group -> less(number(group, "pids.max", "^"), number(group, "pids.current", "^")));
  }

  /** Cached files count as free, since the kernel drops them before it kills. */
  OptionalLong freeMemory() {
    return least(
        "memory",
        group -> {
          boolean first = Files.exists(group.resolve("memory.limit_in_bytes"));
          String total = first ? "(?m)^total_" : "(?m)^";
          long cached =
              number(group, "memory.stat", total + "inactive_file ").orElse(0)
                  + number(group, "memory.stat", total + "active_file ").orElse(0);
          OptionalLong used =
              number(group, first ? "memory.usage_in_bytes" : "memory.current", "^");
          return less(
              number(group, first ? "memory.limit_in_bytes" : "memory.max", "^"),
              less(used, OptionalLong.of(cached)));
        });
  }

  /** A limit on any of the process's control groups, up to the root, holds for it. */
  private OptionalLong least(String controller, Function<Path, OptionalLong> free) {
    return groups(controller).stream().flatMapToLong(group -> free.apply(group).stream()).min();
  }

  private List<Path> groups(String controller) {
    List<Path> groups = new ArrayList<>();
    for (String line : process.optional("cgroup").lines().toList()) {
      String[] fields = line.split(":", 3);
      if (fields.length == 3 && (fields[1].isEmpty() || fields[1].equals(controller))) {
        Path root = cgroups.resolve(fields[1]);
        Path group = Path.of(root + fields[2]).normalize();
        for (; group != null && group.startsWith(root); group = group.getParent()) {
          groups.add(group);
        }
      }
    }
    return groups;
  }

  private static OptionalLong less(OptionalLong whole, OptionalLong part) {
    return whole.isPresent() && part.isPresent()
        ? OptionalLong.of(Math.max(0, whole.getAsLong() - part.getAsLong()))
        : OptionalLong.empty();
  }

  private static OptionalLong number(Path group, String file, String before) {
    try {
      return number(Files.readString(group.resolve(file)), before);
    } catch (IOException noSuchLimit) {
      return OptionalLong.empty();
    }
  }

  /** A number with more digits stands for no limit. */
  static OptionalLong number(String text, String before) {
    Matcher number = Pattern.compile(before + "(\\d{1,18})(?!\\d)").matcher(text);
    return number.find() ? OptionalLong.of(Long.parseLong(number.group(1))) : OptionalLong.empty();
  }
}
