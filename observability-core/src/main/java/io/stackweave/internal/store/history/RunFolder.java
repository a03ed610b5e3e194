package io.stackweave.internal.store.history;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.stackweave.internal.definitions.Header;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The periods of one run of one JVM, in a folder named like {@code 20260131-120000-4711-shop-1}:
 * its start in UTC, its process id and its host.
 */
record RunFolder(Path path) {
  static final FileAttribute<?> PRIVATE =
      PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------"));

  private static final int MAX_HOST = 100;
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuuMMdd-HHmmss", Locale.ROOT).withZone(ZoneOffset.UTC);
  private static final Pattern NAME = Pattern.compile("\\d{8}-\\d{6}-(\\d+)-.*");

  /** Makes a folder that no other run has, even one with the same start, process id and host. */
  static RunFolder create(Path history, Header first) throws IOException {
    String host = first.host().replaceAll("[^\\w.-]", "_");
    String name =
        String.join(
            "-",
            TIME.format(Instant.EPOCH.plusNanos(first.startNanos())),
            Long.toString(first.pid()),
            host.substring(0, Math.min(MAX_HOST, host.length())));
    for (int attempt = 1; ; attempt++) {
      try {
        Path path = history.resolve(attempt == 1 ? name : name + "-" + attempt);
        return new RunFolder(Files.createDirectory(path, PRIVATE));
      } catch (FileAlreadyExistsException taken) {
        // The next number, then.
      }
    }
  }

  /** Links are not followed, so that nobody can have us delete files elsewhere. */
  static List<RunFolder> allIn(Path history) throws IOException {
    return list(history).stream()
        .filter(path -> NAME.matcher(path.getFileName().toString()).matches())
        .filter(path -> Files.isDirectory(path, NOFOLLOW_LINKS))
        .map(RunFolder::new)
        .toList();
  }

  String name() {
    return String.valueOf(path.toAbsolutePath().normalize().getFileName());
  }

  boolean isOfProcess(String pid) {
    Matcher name = NAME.matcher(name());
    return name.matches() && name.group(1).equals(pid);
  }

  /** Oldest first, drafts too. */
  List<PeriodFile> files() throws IOException {
    return list(path).stream()
        .flatMap(file -> PeriodFile.at(file).stream())
        .sorted(PeriodFile.OLDEST_FIRST)
        .toList();
  }

  /** Another JVM may delete a folder at any time. */
  private static List<Path> list(Path folder) throws IOException {
    List<Path> paths = new ArrayList<>();
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder)) {
      entries.forEach(paths::add);
    } catch (NoSuchFileException gone) {
      return List.of();
    } catch (DirectoryIteratorException e) {
      throw e.getCause();
    }
    return paths;
  }
}
