package io.stackweave.internal.host;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * What the kernel will still give a process. Each figure is {@link Long#MAX_VALUE} if there is no
 * limit, or the kernel does not tell it.
 *
 * @param process its folder under /proc
 * @param groups where it has the control groups mounted
 */
public record ProcessLimits(Path process, Path groups) {
  public static final ProcessLimits OWN =
      new ProcessLimits(Path.of("/proc/self"), Path.of("/sys/fs/cgroup"));

  /** In bytes, before the container is killed. Cached files count as free, since they give way. */
  public long spareMemory() {
    long spare = Long.MAX_VALUE;
    for (Path group : groupsOf("memory")) {
      boolean first = !group.resolve("memory.max").toFile().exists();
      long left =
          left(
              group,
              first ? "memory.limit_in_bytes" : "memory.max",
              first ? "memory.usage_in_bytes" : "memory.current");
      if (left != Long.MAX_VALUE) {
        String stat = KernelFiles.read(group.resolve("memory.stat"));
        for (String cached : List.of("inactive_file ", "active_file ")) {
          left += Math.max(0, KernelFiles.number(stat, first ? "total_" + cached : cached));
        }
        spare = Math.min(spare, left);
      }
    }
    return spare;
  }

  /**
   * Under the container's limit. {@code ulimit -u} counts other processes too, and is not known.
   */
  public long spareThreads() {
    long spare = Long.MAX_VALUE;
    for (Path group : groupsOf("pids")) {
      spare = Math.min(spare, left(group, "pids.max", "pids.current"));
    }
    return spare;
  }

  /** In bytes, under {@code ulimit -v}. */
  public long spareAddressSpace() {
    long limit =
        KernelFiles.number(KernelFiles.read(process.resolve("limits")), "Max address space");
    if (limit == KernelFiles.ABSENT) {
      return Long.MAX_VALUE;
    }
    long usedKb = KernelFiles.number(KernelFiles.read(process.resolve("status")), "VmSize:");
    return usedKb == KernelFiles.ABSENT ? Long.MAX_VALUE : limit - 1024 * usedKb;
  }

  /**
   * Under {@code ulimit -n}. Once it is sure that there are as many as wanted, it stops counting.
   */
  public long spareDescriptors(int wanted) {
    Path file = process.resolve("limits");
    String limits = KernelFiles.read(file);
    long limit = KernelFiles.number(limits, "Max open files");
    if (limit == KernelFiles.ABSENT) {
      // Reading takes one too.
      return limits.isEmpty() && file.toFile().canRead() ? 0 : Long.MAX_VALUE;
    }
    long tableSize = KernelFiles.number(KernelFiles.read(process.resolve("status")), "FDSize:");
    if (tableSize != KernelFiles.ABSENT && limit - tableSize >= wanted) {
      return limit - tableSize;
    }
    String[] open = process.resolve("fd").toFile().list();
    return open == null ? Long.MAX_VALUE : Math.max(0, limit - open.length);
  }

  private static long left(Path group, String limitFile, String usedFile) {
    long limit = KernelFiles.number(KernelFiles.read(group.resolve(limitFile)), "");
    if (limit == KernelFiles.ABSENT) {
      return Long.MAX_VALUE;
    }
    long used = KernelFiles.number(KernelFiles.read(group.resolve(usedFile)), "");
    return used == KernelFiles.ABSENT ? Long.MAX_VALUE : limit - used;
  }

  /**
   * The process's group and those above it, any of which may hold the limit. A container often has
   * its own group mounted as the top one.
   */
  private List<Path> groupsOf(String controller) {
    List<Path> found = new ArrayList<>();
    // A line reads "4:memory:/a/b" in the first version of control groups, and "0::/a/b" in the
    // second.
    for (String line : KernelFiles.read(process.resolve("cgroup")).split("\n", -1)) {
      String[] fields = line.split(":", 3);
      if (fields.length == 3
          && (fields[1].isEmpty() || List.of(fields[1].split(",", -1)).contains(controller))) {
        Path group = groups.resolve(fields[1]);
        found.add(group);
        for (String name : fields[2].split("/", -1)) {
          if (!name.isEmpty() && !name.equals("..")) {
            group = group.resolve(name);
            found.add(group);
          }
        }
      }
    }
    return found;
  }
}
