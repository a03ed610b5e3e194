package io.stackweave.internal.resident.account;

import io.stackweave.internal.host.room.MemoryCharge;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where the resident bytes of a JVM are, at one time.
 *
 * @param subject as in {@code Process 1234}
 * @param parts those that it may have; they add up to the resident size
 * @param maxHeapBytes {@code -Xmx}
 * @param allocator as in {@code glibc} or {@code jemalloc}; empty if unknown
 * @param threads the Java threads that have a stack of their own
 * @param files the largest of {@link Part#MAPPED_FILES}, the largest first
 * @param container null if no control group limits its memory
 */
public record MemoryAccount(
    String subject,
    long pid,
    Instant time,
    Map<Part, Long> parts,
    long maxHeapBytes,
    String allocator,
    int threads,
    List<MappedFile> files,
    @Nullable Container container,
    List<String> notes) {

  /** The resident bytes of one file. */
  public record MappedFile(String path, long bytes) {}

  /**
   * The charge against a limit, which is the sum of the four amounts.
   *
   * @param jvmBytes all of this process's that is not a cached file
   * @param cachedBytes files, which give way when memory is short
   * @param kernelBytes page tables, sockets and the like
   * @param otherBytes other processes, and files in a tmpfs
   */
  public record Container(
      long limitBytes, long jvmBytes, long cachedBytes, long kernelBytes, long otherBytes) {

    /** Of the group's charge, so much is known to be the JVM's, and so much the reader's own. */
    public static Container of(MemoryCharge charge, long jvmBytes, long readerBytes) {
      long rest = Math.max(0, charge.used() - charge.cached() - charge.kernel() - readerBytes);
      long jvm = Math.min(jvmBytes, rest);
      return new Container(charge.limit(), jvm, charge.cached(), charge.kernel(), rest - jvm);
    }

    public long chargedBytes() {
      return neededBytes() + cachedBytes;
    }

    /** What cannot give way. The kernel kills a process when this reaches the limit. */
    public long neededBytes() {
      return jvmBytes + kernelBytes + otherBytes;
    }
  }

  public long residentBytes() {
    return parts.values().stream().mapToLong(Long::longValue).sum();
  }

  public long bytes(Part part) {
    return parts.getOrDefault(part, 0L);
  }

  /** What the container would need if the heap grew to its maximum, and all else stayed. */
  public long neededWithFullHeap() {
    long now =
        container == null
            ? residentBytes() - bytes(Part.JAVA_HEAP_ALIASES)
            : container.neededBytes();
    return now + Math.max(0, maxHeapBytes - bytes(Part.JAVA_HEAP));
  }

  /** Whether a full heap and all the rest stay within the limit. True if there is none. */
  public boolean fits() {
    return container == null || neededWithFullHeap() <= container.limitBytes();
  }

  public MemoryAccount withNote(String note) {
    List<String> all = Stream.concat(Stream.of(note), notes.stream()).toList();
    return new MemoryAccount(
        subject, pid, time, parts, maxHeapBytes, allocator, threads, files, container, all);
  }

  public Growth since(MemoryAccount earlier) {
    return new Growth(earlier, this);
  }
}
