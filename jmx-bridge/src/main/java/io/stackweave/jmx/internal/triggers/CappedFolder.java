package io.stackweave.jmx.internal.triggers;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * The folder of triggered captures. It is measured on disk, so the cap holds across restarts, and
 * the oldest captures make room.
 */
record CappedFolder(Path folder, long maxBytes) {
  /** How the names of saved captures begin. Nothing else is counted or deleted. */
  private static final String OURS = "stackweave-";

  /** A file, or an OTF2 archive's folder. */
  private record Entry(Path path, FileTime modified, long bytes) {}

  /** A capture's or a diagnosis's way to save itself. */
  interface Saving {
    Path save(String format, Path directory) throws IOException;
  }

  Path save(Saving content, String format) throws IOException {
    Path saved = content.save(format, Files.createDirectories(folder));
    Entry fresh =
        entry(
            folder.resolve(folder.toAbsolutePath().relativize(saved.toAbsolutePath()).getName(0)));
    if (fresh.bytes() > maxBytes) {
      delete(fresh.path());
      throw new IOException(
          "its " + fresh.bytes() + " bytes are more than triggers.max-disk; raise that setting");
    }
    long used = fresh.bytes();
    for (Entry entry : newestFirst()) {
      if (!entry.path().equals(fresh.path())) {
        used += entry.bytes();
        if (used > maxBytes) {
          delete(entry.path());
        }
      }
    }
    return saved;
  }

  private List<Entry> newestFirst() throws IOException {
    List<Entry> entries = new ArrayList<>();
    try (var paths = Files.newDirectoryStream(folder, OURS + "*")) {
      for (Path path : paths) {
        entries.add(entry(path));
      }
    }
    entries.sort(Comparator.comparing(Entry::modified).thenComparing(Entry::path).reversed());
    return entries;
  }

  private static Entry entry(Path path) throws IOException {
    try (Stream<Path> tree = Files.walk(path)) {
      long bytes =
          tree.filter(each -> Files.isRegularFile(each, NOFOLLOW_LINKS))
              .mapToLong(each -> each.toFile().length())
              .sum();
      return new Entry(path, Files.getLastModifiedTime(path, NOFOLLOW_LINKS), bytes);
    }
  }

  private static void delete(Path path) throws IOException {
    try (Stream<Path> tree = Files.walk(path)) {
      for (Path each : tree.sorted(Comparator.reverseOrder()).toList()) {
        Files.deleteIfExists(each);
      }
    }
  }
}
