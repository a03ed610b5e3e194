package io.stackweave.internal.host.room;

import java.nio.file.Path;
import java.util.List;

/**
 * How much memory a frozen copy of a process may cost. Each page that the process writes to is then
 * there twice, and is counted as its container's, and its machine's, anonymous memory.
 */
public final class CopyRoom {
  private static final long KB = 1 << 10, MB = 1 << 20;

  /** Its page tables are copied at once, with 8 bytes for a page of 4 KB, and rounding. */
  private static final int PAGE_TABLE_SHARE = 400;

  /** With less than this to use up, hardly any copy would last. */
  private static final long LEAST_ALLOWANCE = 16 * MB;

  private static final Path MACHINE = Path.of("/proc/meminfo");

  /**
   * A number in one of the kernel's files, and by how much it may grow.
   *
   * @param path as the process itself sees it; empty if there is nothing to watch
   */
  public record Gauge(String path, String label, long allowance) {
    public static final Gauge NONE = new Gauge("", "", 0);
  }

  private final ProcessLimits limits;
  private final long margin;

  public CopyRoom(ProcessLimits limits) {
    this.limits = limits;
    // What all cores can write to between two looks, and while the copy ends.
    margin = Math.min(256, 32 + 16L * Runtime.getRuntime().availableProcessors()) * MB;
  }

  /** What the container or the machine must have to spare before a copy is made. */
  public long needed() {
    return reserved() + LEAST_ALLOWANCE;
  }

  /** The less of what the container and the machine have. */
  public long spare() {
    return Math.min(limits.spareMemory(), machineSpare());
  }

  /** Whether memory has become so short that a copy has to end, whatever the cause. */
  public boolean isShort() {
    return spare() < margin / 2;
  }

  /** That of the container, and that of the machine. */
  public List<Gauge> gauges() {
    long machine = machineSpare();
    return List.of(
        containerGauge(),
        machine == Long.MAX_VALUE
            ? Gauge.NONE
            : new Gauge(MACHINE.toString(), "\nAnonPages:", (machine - reserved()) / KB));
  }

  private Gauge containerGauge() {
    long spare = limits.spareMemory();
    Gauge innermost = Gauge.NONE;
    for (Path group : spare == Long.MAX_VALUE ? List.<Path>of() : limits.groupsOf("memory")) {
      Path file = group.resolve("memory.stat");
      String stat = KernelFiles.read(file);
      for (String label : List.of("anon ", "total_rss ")) {
        if (KernelFiles.number(stat, label) != KernelFiles.ABSENT) {
          String path = file.toString().replaceFirst("^/proc/\\w+/root/", "/");
          innermost = new Gauge(path, "\n" + label, spare - reserved());
        }
      }
    }
    return innermost;
  }

  private long reserved() {
    return margin + limits.ownMemory() / PAGE_TABLE_SHARE;
  }

  private static long machineSpare() {
    long available = KernelFiles.number(KernelFiles.read(MACHINE), "MemAvailable:");
    return available == KernelFiles.ABSENT ? Long.MAX_VALUE : available * KB;
  }
}
