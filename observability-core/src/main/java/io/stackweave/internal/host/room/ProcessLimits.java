package io.stackweave.internal.host.room;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * What the kernel will still give a process. Each figure is {@link Long#MAX_VALUE} if there is no
 * limit, or the kernel does not tell it. Thread-safe.
 */
public final class ProcessLimits {
  public static final ProcessLimits OWN =
      new ProcessLimits(Path.of("/proc/self"), Path.of("/sys/fs/cgroup"));

  /** Limits change, but a group seldom gains its first. Looking costs as much as 50 samples. */
  private static final long SEARCH_PERIOD = TimeUnit.MINUTES.toNanos(1);

  private final Path process;
  private final Path groups;
  private List<MemoryGroup> memoryGroups = List.of();
  private long nextSearch = System.nanoTime();

  /** Each version of control groups has its own names. */
  private record MemoryGroup(Path folder, String limitFile, String usedFile, String statPrefix) {
    static MemoryGroup at(Path folder) {
      return folder.resolve("memory.max").toFile().exists()
          ? new MemoryGroup(folder, "memory.max", "memory.current", "")
          : new MemoryGroup(folder, "memory.limit_in_bytes", "memory.usage_in_bytes", "total_");
    }

    long spare() {
      return charge().map(MemoryCharge::spare).orElse(Long.MAX_VALUE);
    }

    Optional<MemoryCharge> charge() {
      long limit = number(limitFile);
      long used = limit == KernelFiles.ABSENT ? limit : number(usedFile);
      if (used == KernelFiles.ABSENT) {
        return Optional.empty();
      }
      String stat = KernelFiles.read(folder.resolve("memory.stat"));
      long kernel =
          statPrefix.isEmpty()
              ? Math.max(sum(stat, "kernel"), sum(stat, "slab", "kernel_stack", "pagetables"))
                  + sum(stat, "sock")
              : Math.max(0, number("memory.kmem.usage_in_bytes"));
      return Optional.of(
          new MemoryCharge(limit, used, sum(stat, "inactive_file", "active_file"), kernel));
    }

    private long number(String file) {
      return KernelFiles.number(KernelFiles.read(folder.resolve(file)), "");
    }

    private long sum(String stat, String... names) {
      long sum = 0;
      for (String name : names) {
        sum += Math.max(0, KernelFiles.number(stat, statPrefix + name + " "));
      }
      return sum;
    }
  }

  /**
   * @param process its folder under /proc
   * @param groups where it has the control groups mounted
   */
  ProcessLimits(Path process, Path groups) {
    this.process = process;
    this.groups = groups;
  }

  /**
   * Another process's, with the control groups as it has them mounted. Ours may be another
   * container's.
   */
  public static ProcessLimits of(Path process) {
    return new ProcessLimits(process, process.resolve("root/sys/fs/cgroup"));
  }

  /** The process's folder under /proc. */
  public Path folder() {
    return process;
  }

  /** In bytes, before the container is killed. Cached files count as free, since they give way. */
  public long spareMemory() {
    long spare = Long.MAX_VALUE;
    for (MemoryGroup group : groupsThatLimitMemory()) {
      spare = Math.min(spare, group.spare());
    }
    return spare;
  }

  /** That of the group which has the least to spare; empty if none has a limit. */
  public Optional<MemoryCharge> memoryCharge() {
    return groupsThatLimitMemory().stream()
        .flatMap(group -> group.charge().stream())
        .min(Comparator.comparingLong(MemoryCharge::spare));
  }

  /** Whether another process is in the same groups. */
  public boolean sharesMemoryWith(ProcessLimits other) {
    String ours = KernelFiles.read(process.resolve("cgroup"));
    return ours.equals(KernelFiles.read(other.process.resolve("cgroup")));
  }

  /** In bytes: what is resident, and is no file that could be read again. */
  public long ownMemory() {
    String status = KernelFiles.read(process.resolve("status"));
    long anonymous = KernelFiles.number(status, "RssAnon:");
    return anonymous == KernelFiles.ABSENT
        ? 1024 * Math.max(0, KernelFiles.number(status, "VmRSS:"))
        : 1024 * (anonymous + Math.max(0, KernelFiles.number(status, "RssShmem:")));
  }

  private synchronized List<MemoryGroup> groupsThatLimitMemory() {
    if (System.nanoTime() - nextSearch >= 0) {
      List<Path> folders = groupsOf("memory");
      List<MemoryGroup> found = new ArrayList<>();
      for (Path folder : folders) {
        MemoryGroup group = MemoryGroup.at(folder);
        if (group.spare() != Long.MAX_VALUE) {
          found.add(group);
        }
      }
      memoryGroups = found;
      // With no file descriptor to spare, nothing was read, and that is not worth remembering.
      nextSearch = System.nanoTime() + (folders.isEmpty() ? 0 : SEARCH_PERIOD);
    }
    return memoryGroups;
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
  List<Path> groupsOf(String controller) {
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
