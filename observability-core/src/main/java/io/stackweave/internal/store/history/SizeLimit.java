package io.stackweave.internal.store.history;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;

/**
 * Keeps a history folder within a size, by deleting the oldest periods of any run. Several JVMs may
 * do so at once, with no lock: each file that one finds gone is as good as deleted.
 */
final class SizeLimit {
  /** What a disk takes for even the smallest file. */
  private static final long BLOCK = 4096;

  /** A file system's clock is coarse, so a folder may change again without a new time. */
  private static final long SETTLED_MILLIS = 3_000;

  private record Usage(RunFolder run, FileTime modified, long bytes, Instant oldest) {}

  private final Path history;
  private final long limitBytes;

  /** Runs that are over do not change, and a JVM that keeps crashing leaves thousands. */
  private Map<RunFolder, Usage> settled = Map.of();

  SizeLimit(Path history, long limitBytes) {
    this.history = history;
    this.limitBytes = limitBytes;
  }

  long bytes() {
    return limitBytes;
  }

  static long onDisk(long size) {
    return Math.max(1, (size + BLOCK - 1) / BLOCK) * BLOCK;
  }

  void enforce() throws IOException {
    PriorityQueue<Usage> runs = new PriorityQueue<>(Comparator.comparing(Usage::oldest));
    runs.addAll(measureAll());
    long excess = runs.stream().mapToLong(Usage::bytes).sum() - limitBytes;
    while (excess > 0 && !runs.isEmpty()) {
      Usage before = runs.remove();
      Instant next = runs.isEmpty() ? Instant.MAX : runs.element().oldest();
      try {
        deleteOldest(before.run(), excess, next);
        Usage after = measure(before.run(), before.modified());
        excess -= before.bytes() - after.bytes();
        if (after.bytes() == 0) {
          Files.deleteIfExists(after.run().path());
        } else if (!after.equals(before)) {
          runs.add(after);
        }
      } catch (IOException notOursToDelete) {
        // It holds someone's own files, or is read-only. Other runs must make the room.
      }
    }
  }

  /** Until enough is gone, or another run has older files. */
  private static void deleteOldest(RunFolder run, long wanted, Instant until) throws IOException {
    long freed = 0;
    for (PeriodFile file : run.files()) {
      if (freed >= wanted || file.end().isAfter(until)) {
        break;
      }
      freed += sizeOf(file);
      Files.deleteIfExists(file.path());
    }
  }

  private List<Usage> measureAll() throws IOException {
    Map<RunFolder, Usage> all = new HashMap<>();
    long longAgo = System.currentTimeMillis() - SETTLED_MILLIS;
    for (RunFolder run : RunFolder.allIn(history)) {
      try {
        FileTime modified = Files.getLastModifiedTime(run.path());
        Usage known = settled.get(run);
        all.put(
            run,
            known != null && known.modified().equals(modified) ? known : measure(run, modified));
      } catch (IOException anotherUsers) {
        // What cannot be read cannot be deleted either.
      }
    }
    List<Usage> usages = List.copyOf(all.values());
    all.values().removeIf(usage -> usage.modified().toMillis() > longAgo);
    settled = all;
    return usages;
  }

  private static Usage measure(RunFolder run, FileTime modified) throws IOException {
    List<PeriodFile> files = run.files();
    long bytes = 0;
    for (PeriodFile file : files) {
      bytes += sizeOf(file);
    }
    return new Usage(run, modified, bytes, files.isEmpty() ? Instant.MAX : files.get(0).end());
  }

  private static long sizeOf(PeriodFile file) {
    try {
      return onDisk(
          Files.readAttributes(file.path(), BasicFileAttributes.class, NOFOLLOW_LINKS).size());
    } catch (IOException gone) {
      return 0;
    }
  }
}
